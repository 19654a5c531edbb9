#include "wsol/metrics/evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "bindings.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/parallel.hpp"

namespace wsol::python {
namespace {

/// Of float32 or float64.
using MapArray = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

std::span<const double> widened(const MapArray& map) {
  if (map.dtype() == nb::dtype<double>()) return {static_cast<const double*>(map.data()), map.size()};
  if (map.dtype() != nb::dtype<float>()) throw Error("a map must be of float32 or float64");
  thread_local std::vector<double> buffer;
  buffer.resize(map.size());
  widen_values({static_cast<const float*>(map.data()), map.size()}, buffer);
  return buffer;
}

/// The likeliest first. The lower label wins a tie.
std::vector<int> rank_labels(std::span<const double> logits, std::string_view id) {
  std::vector<int> ranked;
  for (int label = 0; label < std::ssize(logits); ++label) {
    const double logit = logits[label];
    if (std::isnan(logit)) throw InputError("the logits of {} have a NaN", id);
    if (ranked.size() == most_ranked_labels) {
      if (logit <= logits[ranked.back()]) continue;
      ranked.pop_back();
    }
    ranked.insert(std::ranges::find_if(ranked, [&](int other) { return logits[other] < logit; }), label);
  }
  return ranked;
}

/// Each argument has an entry for each id, but one of `boxes` and `masks` has none. If this throws, some of the images
/// may have been added.
void add_images(Evaluator& evaluator, const std::vector<std::string>& ids, const std::vector<int>& labels,
                const std::vector<MapArray>& maps, const std::vector<std::vector<Corners>>& boxes,
                const std::vector<InputArray<std::uint8_t, 2>>& masks,
                const std::optional<InputArray<double, 2>>& logits, int threads) {
  const nb::gil_scoped_release released;
  parallel_for(std::ssize(ids), threads, [&](std::int64_t image, int /*worker*/) {
    const auto& map = maps.at(image);
    const auto truth = boxes.empty() ? std::vector<Box>() : boxes_of(boxes.at(image));
    std::vector<int> ranked;
    if (logits)
      ranked = rank_labels(values_of(*logits).subspan(image * logits->shape(1), logits->shape(1)), ids[image]);
    evaluator.add({.id = ids[image],
                   .label = labels.at(image),
                   .map = widened(map),
                   .height = size_of(map).height,
                   .width = size_of(map).width,
                   .boxes = truth,
                   .mask = masks.empty() ? std::span<const std::uint8_t>() : values_of(masks.at(image)),
                   .ranked_labels = ranked});
  });
}

}  // namespace

void bind_evaluator(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Subject>(module, "Subject")
      .def(nb::init<std::string, std::string, std::vector<std::string>, int, bool, std::uint64_t, Settings>());

  nb::class_<ScoreOptions>(module, "ScoreOptions")
      .def(
          "__init__",
          [](ScoreOptions* self, std::optional<double> fixed, const Result* origin, int resamples, std::uint64_t seed,
             int threads) { new (self) ScoreOptions{fixed, origin, {resamples, seed, threads}}; },
          "fixed_threshold"_a.none(), "thresholds_from"_a.none(), "resamples"_a, "seed"_a, "threads"_a,
          nb::keep_alive<1, 3>());

  nb::class_<Evaluator>(module, "Evaluator")
      .def("__init__",
           [](Evaluator* self, bool has_masks, double interval, bool all_contours, bool averages_ious,
              std::vector<int> ious, const std::string& normalize, double ivr_percentile) {
             const Rule of_boxes{false, interval, all_contours, averages_ious, std::move(ious)};
             new (self) Evaluator(has_masks ? Rule{.has_masks = true, .interval = interval} : of_boxes,
                                  {parse_normalization(normalize), ivr_percentile});
           })
      .def("__len__", &Evaluator::size, ReleasesGil())
      .def("__getstate__", [](const Evaluator& self) { return bytes_of(self.serialize()); })
      .def("__setstate__", [](Evaluator* self,
                              const nb::bytes& bytes) { new (self) Evaluator(Evaluator::deserialize(view_of(bytes))); })
      .def("emptied", [](const Evaluator& self) { return Evaluator(self.rule(), self.map_options()); })
      .def("description", [](const Evaluator& self) { return self.map_options().description(); })
      .def("add", add_images, "ids"_a, "labels"_a, "maps"_a, "boxes"_a, "masks"_a, "logits"_a.none(), "threads"_a)
      .def(
          "merge", [](Evaluator& self, const Evaluator& other) { self.merge(other); }, ReleasesGil())
      .def("check", [](const Evaluator& self, const ScoreOptions& options) { options.check(self.rule()); })
      .def("compute", &Evaluator::compute, ReleasesGil());
}

}  // namespace wsol::python
