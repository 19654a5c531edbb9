#include "wsol/metrics/evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "bindings.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/parallel.hpp"

namespace wsol::python {
namespace {

/// Of float32 or float64.
using MapArray = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

using ByteArray = InputArray<std::uint8_t, 2>;

// _ClassInput and _ImageInput of _native.pyi.
using ClassInput = std::tuple<int, int, MapArray, int, std::vector<Corners>, std::vector<ExactBox>>;
using ImageInput = std::tuple<std::string, std::vector<ClassInput>, std::array<int, 2>, std::optional<ByteArray>,
                              std::optional<ByteArray>>;

std::span<const double> widened(const MapArray& map, std::vector<double>& buffer) {
  if (map.dtype() == nb::dtype<double>()) return {static_cast<const double*>(map.data()), map.size()};
  if (map.dtype() != nb::dtype<float>()) throw Error("a map must be of float32 or float64");
  buffer.resize(map.size());
  widen_values({static_cast<const float*>(map.data()), map.size()}, buffer);
  return buffer;
}

ClassMask class_mask_of(const ByteArray& values) { return ClassMask::of(values_of(values), size_of(values)); }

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

void add_image(Evaluator& evaluator, const ImageInput& input, std::span<const double> logits,
               bool has_several_classes) {
  const auto& [id, classes, size, mask, class_values] = input;
  const auto class_mask = class_values ? std::optional(class_mask_of(*class_values)) : std::nullopt;
  const auto ranked = rank_labels(logits, id);
  thread_local std::vector<std::vector<double>> buffers;
  buffers.resize(std::max(buffers.size(), classes.size()));
  std::vector<std::vector<Box>> boxes(classes.size());
  std::vector<TruthMask> masks(classes.size());
  std::vector<Sample> samples;
  for (const auto& [label, role, map, bits, corners, exact_boxes] : classes) {
    const auto place = samples.size();
    boxes[place] = boxes_of(corners);
    if (class_mask && evaluator.rule().has_masks) masks[place] = class_mask->on_map_grid(label);
    samples.push_back({.id = id,
                       .label = label,
                       .map = widened(map, buffers[place]),
                       .height = size_of(map).height,
                       .width = size_of(map).width,
                       .boxes = boxes[place],
                       .mask = mask ? values_of(*mask) : std::span<const std::uint8_t>(masks[place]),
                       .ranked_labels = ranked,
                       .exact_boxes = exact_boxes,
                       .role = static_cast<Sample::Role>(role),
                       .significant_bits = bits});
  }
  const std::vector<float> scores(logits.begin(), has_several_classes ? logits.end() : logits.begin());
  evaluator.add(ImageSample{samples, {size[1], size[0]}, class_mask ? &*class_mask : nullptr, scores});
}

/// If this throws, some of the images may have been added.
void add_images(Evaluator& evaluator, const std::vector<ImageInput>& images,
                const std::optional<InputArray<double, 2>>& logits, bool has_several_classes, int threads) {
  const nb::gil_scoped_release released;
  parallel_for(std::ssize(images), threads, [&](std::int64_t image, int /*worker*/) {
    const auto row =
        logits ? values_of(*logits).subspan(image * logits->shape(1), logits->shape(1)) : std::span<const double>();
    add_image(evaluator, images[image], row, has_several_classes);
  });
}

}  // namespace

void bind_evaluator(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Subject>(module, "Subject")
      .def(nb::init<std::string, std::string, std::vector<std::string>, int, bool, std::uint64_t, Settings, bool>());
  module.def("class_mask_checksum", [](const ByteArray& values) {
    const auto mask = class_mask_of(values);
    return checksum(std::as_bytes(std::span(mask.runs)));
  });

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
              std::vector<int> ious, const std::string& normalize, double ivr_percentile,
              const std::vector<std::string>& scores) {
             const Rule of_boxes{false, interval, all_contours, averages_ious, std::move(ious)};
             new (self) Evaluator(has_masks ? Rule{.has_masks = true, .interval = interval} : of_boxes,
                                  {parse_normalization(normalize), ivr_percentile}, Extras(scores));
           })
      .def("__len__", &Evaluator::size, ReleasesGil())
      .def("__getstate__", [](const Evaluator& self) { return bytes_of(self.serialize()); })
      .def("__setstate__", [](Evaluator* self,
                              const nb::bytes& bytes) { new (self) Evaluator(Evaluator::deserialize(view_of(bytes))); })
      .def("emptied", [](const Evaluator& self) { return Evaluator(self.rule(), self.map_options(), self.extras()); })
      .def("description", [](const Evaluator& self) { return self.map_options().description(); })
      .def("add", add_images, "images"_a, "logits"_a.none(), "has_several_classes"_a, "threads"_a)
      .def(
          "merge", [](Evaluator& self, const Evaluator& other) { self.merge(other); }, ReleasesGil())
      .def("check",
           [](const Evaluator& self, const ScoreOptions& options) {
             options.check(self.rule());
             self.extras().check(options.fixed_threshold);
           })
      .def("compute", &Evaluator::compute, ReleasesGil());
}

}  // namespace wsol::python
