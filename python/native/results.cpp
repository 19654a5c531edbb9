#include "bindings.hpp"
#include "eval/result_file.hpp"
#include "eval/result_json.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol {

// In place of src/eval/hdf5_outcomes.cpp.

OutcomesFormat written_outcomes_format() { return OutcomesFormat::packed; }

std::string format_outcomes(const Result& result) { return pack_outcomes(result.outcomes); }

std::vector<ImageOutcome> read_hdf5_outcomes(const fs::path& path, const Result& result) {
  const auto read = nanobind::module_::import_("wsol_dist._hdf5").attr("read_outcomes");
  return nanobind::cast<std::vector<ImageOutcome>>(read(path, result.samples()));
}

bool is_hdf5_outcomes(const fs::path& path) { return file_starts_with(path, "\x89HDF"); }

namespace python {
namespace {

void save_result(const Result& result, const fs::path& path, const std::map<std::string, fs::path>& inputs) {
  Output output;
  for (const auto& [name, input] : inputs) output.add_input(name, input);
  claim_result(output, "save", path);
  write_result(path, result);
}

Result restore_result(const std::string& json, const nb::bytes& outcomes) {
  auto result = parse_result_json(json, "the stored result").result;
  result.outcomes = unpack_outcomes(view_of(outcomes), "the stored result");
  return result;
}

}  // namespace

void bind_results(nb::module_& module) {
  nb::class_<ImageOutcome>(module, "ImageOutcome")
      .def("__init__",
           [](ImageOutcome* self, std::string id, int label, int predicted, int rank, double quality, int error_kind,
              int area, int pointing, int energy, Evidence evidence, Evidence corloc, SeedEvidence seeds) {
             new (self) ImageOutcome{std::move(id),
                                     label,
                                     predicted,
                                     rank,
                                     quality,
                                     std::move(evidence),
                                     error_kind,
                                     area,
                                     {pointing, energy},
                                     {std::move(corloc), std::move(seeds)}};
           })
      .def_prop_ro("error",
                   [](const ImageOutcome& self) {
                     return self.error_kind < 0 ? std::nullopt
                                                : std::optional<std::string>(error_kinds.at(self.error_kind).word);
                   })
      .def_prop_ro("size",
                   [](const ImageOutcome& self) {
                     return self.error_kind < 0
                                ? std::nullopt
                                : std::optional<std::string>(object_sizes[size_of_object(self.object_area)]);
                   })
      .def_prop_ro("games",
                   [](const ImageOutcome& self) -> std::optional<std::tuple<bool, bool, double>> {
                     const auto [pointing, energy] = self.games;
                     if (pointing == Games::unplayed) return std::nullopt;
                     return std::tuple(pointing >= Games::near, pointing == Games::on_object,
                                       100.0 * energy / Games::all_energy);
                   })
      .def_ro("id", &ImageOutcome::id)
      .def_ro("label", &ImageOutcome::label)
      .def_ro("predicted_label", &ImageOutcome::predicted_label)
      .def_ro("label_rank", &ImageOutcome::label_rank)
      .def_ro("quality", &ImageOutcome::quality);

  nb::class_<Result>(module, "Result")
      .def_rw("settings", &Result::settings)
      .def_rw("inputs", &Result::inputs)
      .def_rw("versions", &Result::versions)
      .def_rw("notes", &Result::notes)
      .def_ro("outcomes", &Result::outcomes)
      .def("json", [](const Result& self) { return format_result_json(self, std::nullopt); })
      .def("packed_outcomes", [](const Result& self) { return bytes_of(pack_outcomes(self.outcomes)); })
      .def("table", format_result)
      .def("save", save_result, ReleasesGil());

  module.def("read_result", read_result);
  module.def("file_of_thresholds", file_of_thresholds);
  module.def("read_scores",
             [](const fs::path& path) { return parse_result_json(read_text(path, max_json_bytes), path).result; });
  module.def("restore_result", restore_result);

  module.def("check_display_name",
             [](const std::string& keyword, const std::string& text) { check_display_name(keyword, text); });

  module.def(
      "compare",
      [](const Repeats& a, const Repeats& b, int resamples, std::uint64_t seed, int threads) {
        check_repeats("A", a);
        check_repeats("B", b);
        return compare_repeats(a, b, {resamples, seed, threads});
      },
      ReleasesGil());
  nb::class_<Interval>(module, "Interval")
      .def_ro("low", &Interval::low)
      .def_ro("high", &Interval::high)
      .def_ro("resamples", &Interval::resamples);
  nb::class_<SeedComparison>(module, "Comparison")
      .def_prop_ro("difference", &SeedComparison::difference)
      .def_ro("interval", &SeedComparison::interval)
      .def_ro("of_extras", &SeedComparison::of_extras)
      .def_ro("over_images", &SeedComparison::over_images)
      .def_prop_ro("is_significant", &SeedComparison::is_significant);
  module.def("format_comparison", format_comparison);
}

}  // namespace python
}  // namespace wsol
