#include "wsol/eval/command.hpp"

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"

namespace wsol {
namespace {

/// Fails now if the result could not be written after the work.
void check_output(const fs::path& output) {
  if (fs::is_directory(output) || !output.has_filename()) {
    throw InputError("--output {} is a folder; name a file, such as {}", output, output / "result.json");
  }
  const auto probe = fs::path(output).concat(".unpublished");
  try {
    write_file(probe, "");
  } catch (const Error& error) {
    throw InputError("--output {} cannot be written: {}", output, error.what());
  }
  fs::remove(probe);
}

}  // namespace

void EvaluateCommand::add_flags(Flags& flags) {
  flags.section("Data");
  data.add_flags(flags);
  flags.add("split", &split, "The images to score").choices({"val", "test"});
  flags
      .add("num_val_sample_per_class", &num_val_sample_per_class,
           "Draw this many val images of each class; 0 takes all")
      .range(0);
  flags.section("Metrics");
  eval.add_flags(flags);
  flags.add("thresholds_from", &thresholds_from, "Also score at the thresholds that were best in this result of val");
  flags.add("seed", &seed, "Of the bootstrap and the draw of val images").range(0);
  flags.add("output", &output, "The JSON file of the result; per-image outcomes are written beside it");
  flags.section("Source of the maps");
  source.add_flags(flags);
}

Result EvaluateCommand::run(MapSource& maps, int side, Settings settings, const Communicator& group) const {
  auto options = eval;
  options.seed = seed;
  if (options.threads == 0) options.threads = data.workers;
  options.default_scoremap_path = output.parent_path() / "scoremaps";
  group.together([&] {
    options.check();
    if (!thresholds_from.empty()) options.thresholds_from = read_result(thresholds_from);
    if (std::error_code absent; fs::equivalent(options.scoremap_path(), source.scoremap_root, absent)) {
      throw InputError("--save_scoremaps would overwrite the maps in --scoremap_root; name another place");
    }
  });
  if (!output.empty()) group.on_root([&] { check_output(output); });
  if (split != "val" && num_val_sample_per_class > 0)
    log::warn("--num_val_sample_per_class does not apply to {}", split);

  const auto images = open_split(data, {.name = split, .side = side}, group);
  auto result = evaluate(split == "val" ? sample_per_class(images, num_val_sample_per_class, seed) : images, maps,
                         options, group);
  result.settings = std::move(settings);
  log::info("{}", format_result(result));
  if (!output.empty()) {
    group.on_root([&] { write_result(output, result); });
    log::info("Wrote {}", output);
  }
  return result;
}

}  // namespace wsol
