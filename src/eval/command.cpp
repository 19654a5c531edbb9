#include "wsol/eval/command.hpp"

#include "threshold_origin.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/metrics/unmeasured.hpp"

namespace wsol {
namespace {

void check_outputs(const EvaluateCommand& command, const fs::path& saved_maps, const Settings& source) {
  Output output;
  for (const std::string flag : {"scoremap_root", "predictions", "checkpoint", "pretrained_path"}) {
    if (source.contains(flag)) output.add_input("--" + flag, source.at(flag));
  }
  output.add_input("--thresholds_from", file_of_thresholds(command.thresholds_from));
  if (!saved_maps.empty()) output.claim_place("--save_scoremaps", saved_maps);
  if (!command.output.empty()) claim_result(output, "--output", command.output);
}

}  // namespace

void EvaluateCommand::add_flags(Flags& flags) {
  flags.section("Data", FlagRole::data);
  data.add_flags(flags);
  flags.add("split", &split, "the images to score").choices({"val", "test"});
  flags
      .add("num_val_sample_per_class", &num_val_sample_per_class,
           "draw this many val images of each class; 0 takes all")
      .range(0);
  flags.section("Metrics", FlagRole::scoring);
  eval.add_flags(flags);
  flags.add("thresholds_from", &thresholds_from, "also score at the thresholds that were best in this result of val");
  flags.add("seed", &seed, "of the bootstrap and the draw of val images").range(0);
  flags.add("output", &output, "the JSON file of the result; per-image outcomes are written beside it")
      .role(FlagRole::execution);
  flags.section("Source of the maps", FlagRole::scoring);
  source.add_flags(flags);
}

Result EvaluateCommand::run(MapSource& maps, int side, Settings settings, const Communicator& group) const {
  auto options = eval;
  options.seed = seed;
  if (options.threads == 0) options.threads = data.workers;
  options.default_scoremap_path = output.parent_path() / "scoremaps";
  group.together([&] {
    options.check();
    if (thresholds_from.empty()) return;
    options.thresholds_from = read_result(file_of_thresholds(thresholds_from));
    require_localization(*options.thresholds_from, "--thresholds_from");
  });
  const auto check = [&] { check_outputs(*this, options.scoremap_path(), maps.description()); };
  group.on_root([&] {
    check();
    if (!output.empty()) check_writable("--output", output);
  });
  if (split != "val" && num_val_sample_per_class > 0) {
    log::warn("--num_val_sample_per_class does not apply to {}", split);
  }

  auto images = open_split(data, {.name = split, .side = side}, group);
  const auto listed = images.size();
  images = held_out_part(maps.provenance(), images);
  const bool is_held_out = images.size() < listed;
  const auto doubt =
      options.thresholds_from ? check_threshold_origin(data, maps.description(), side, options, group) : std::nullopt;
  if (split == "val") images = sample_per_class(images, num_val_sample_per_class, seed);
  auto result = evaluate(images, maps, options, group);
  if (is_held_out) {
    result.inputs["selection"] = "held out";
    result.notes.emplace_back("The model was trained on a part of val, so only the images that it held out are scored");
  }
  if (doubt) result.notes.push_back(*doubt);
  result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  result.settings = std::move(settings);
  log::info("{}", format_result(result));
  if (!output.empty()) {
    group.on_root([&] {
      check();  // Again, since packing, saving or another job may have put something there.
      write_result(output, result);
    });
    log::info("Wrote {}", output);
  }
  return result;
}

}  // namespace wsol
