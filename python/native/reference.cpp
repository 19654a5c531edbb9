// What wsol_dist.compat needs: boxes and counts at any list of thresholds, for maps of any size.
#include <algorithm>

#include "bindings.hpp"
#include "wsol/core/error.hpp"
#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/contours.hpp"
#include "wsol/metrics/masks.hpp"
#include "wsol/metrics/normalize.hpp"

namespace wsol::python {
namespace {

/// Thresholds outside [0, 1] take every pixel or none, so a cut is from -1 to the peak.
int bounded_cut(double threshold, int peak) {
  const double product = threshold * peak;
  return product > -1 ? static_cast<int>(std::min<double>(product, peak)) : -1;
}

/// The boxes of each threshold in turn, as rows of one array, and how many each threshold has.
auto find_boxes(const InputArray<double, 2>& map, const InputArray<double, 1>& thresholds, bool all_contours) {
  using Rows = std::vector<std::array<std::int64_t, 4>>;
  auto rows = std::make_unique<Rows>();
  std::vector<std::int64_t> counts;
  {
    const nb::gil_scoped_release released;
    thread_local ContourFinder finder;
    finder.read(values_of(map), size_of(map), all_contours);
    std::optional<int> last_cut;
    std::span<const Box> boxes;
    for (const double threshold : values_of(thresholds)) {
      const int cut = bounded_cut(threshold, finder.peak());
      if (cut != last_cut) boxes = finder.boxes(cut);
      last_cut = cut;
      for (const auto& box : boxes) rows->push_back({box.x0, box.y0, box.x1, box.y1});
      counts.push_back(std::ssize(boxes));
    }
  }
  const auto count = rows->size();
  auto* first = rows->data();
  const nb::capsule owner(rows.release(), [](void* owned) noexcept { delete static_cast<Rows*>(owned); });
  return std::pair(nb::ndarray<nb::numpy, std::int64_t>(first, {count, 4}, owner).cast(), counts);
}

/// An array of boxes for each threshold, and their lengths.
nb::tuple boxes_at_thresholds(const InputArray<double, 2>& map, const InputArray<double, 1>& thresholds,
                              bool all_contours) {
  const auto [rows, counts] = find_boxes(map, thresholds, all_contours);
  nb::list parts;
  Py_ssize_t first = 0;
  for (const auto count : counts) {
    auto* part = PySequence_GetSlice(rows.ptr(), first, first + count);
    if (part == nullptr) throw nb::python_error();
    parts.append(nb::steal(part));
    first += count;
  }
  return nb::make_tuple(parts, counts);
}

double best_iou_of(std::span<const Box> candidates, const std::vector<Box>& truth) {
  double best = 0;
  for (const auto& candidate : candidates) {
    for (const auto& box : truth) best = std::max(best, iou(candidate, box));
  }
  return best;
}

/// Writes the best IoU of any candidate with any true box at each threshold.
void find_best_ious(const InputArray<double, 2>& map, const InputArray<double, 1>& thresholds, bool all_contours,
                    const std::vector<Corners>& corners, const OutputArray<double, 1>& best) {
  if (best.size() != thresholds.size()) throw Error("there must be an IoU for each threshold");
  const nb::gil_scoped_release released;
  const auto truth = boxes_of(corners);
  const auto size = size_of(map);
  if (size == GridSize{map_side, map_side}) {
    thread_local BoxFinder finder;
    finder.read(values_of(map), all_contours);
    const int peak = finder.peak();
    const auto by_cut = finder.best_ious(truth);
    const double of_whole = best_iou_of(std::array{Box{0, 0, map_side - 1, map_side - 1}}, truth);
    std::ranges::transform(values_of(thresholds), best.data(), [&](double threshold) {
      const int cut = bounded_cut(threshold, peak);
      return cut < 0 ? of_whole : by_cut[cut];
    });
    return;
  }
  thread_local ContourFinder finder;
  finder.read(values_of(map), size, all_contours);
  std::map<int, double> by_cut;
  std::ranges::transform(values_of(thresholds), best.data(), [&](double threshold) {
    const auto [entry, is_new] = by_cut.try_emplace(bounded_cut(threshold, finder.peak()));
    if (is_new) entry->second = best_iou_of(finder.boxes(entry->first), truth);
    return entry->second;
  });
}

/// Fills `values` from a sequence of Python's floats, or NumPy's of 64 bits. Returns false if it holds anything else.
bool read_floats(const nb::list& items, const OutputArray<double, 1>& values) {
  if (items.size() != values.size()) return false;
  auto* next = values.data();
  const PyTypeObject* known_type = &PyFloat_Type;
  for (const nb::handle item : items) {
    if (Py_TYPE(item.ptr()) != known_type && !PyFloat_Check(item.ptr())) return false;
    known_type = Py_TYPE(item.ptr());
    *next++ = PyFloat_AS_DOUBLE(item.ptr());
  }
  return true;
}

}  // namespace

void bind_reference(nb::module_& module) {
  module.def("read_floats", read_floats);
  module.def("are_scores", [](const InputArray<double, 2>& map) { return are_scores(values_of(map)); });
  module.def("boxes_at_thresholds", boxes_at_thresholds);
  module.def("find_best_ious", find_best_ious);
  module.def("mask_histograms",
             [](const InputArray<double, 2>& map, const InputArray<std::uint8_t, 2>& mask, double interval) {
               const Rule rule{.has_masks = true, .interval = interval};
               rule.check();
               return mask_evidence(values_of(map), values_of(mask), rule);
             });
  module.def("resize_cubically", [](const InputArray<double, 2>& map, const OutputArray<double, 2>& resized) {
    resize_values(values_of(map), size_of(map), Filter::cubic, size_of(resized), values_of(resized));
  });
}

}  // namespace wsol::python
