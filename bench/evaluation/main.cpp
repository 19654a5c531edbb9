#include <sched.h>
#include <unistd.h>

#include <cmath>

#include "timing.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"

namespace wsol::bench {
namespace {

struct Options {
  std::string reference;
  fs::path cams;
  fs::path scratch = fs::temp_directory_path();
  std::string only;
  int images = 32;
  int files = 5794;
  int baseline_files = 512;
};

const Rule v2;
const Rule v1{.all_contours = false, .averages_ious = false};

void report(const std::string& work, const Timing& ours, const Timing& baseline, double our_score) {
  log::info("{:<36}{:>10.3f}{:>14.1f}{:>9.0f}x", work, ours.seconds_per_image * 1e3, baseline.seconds_per_image * 1e3,
            baseline.seconds_per_image / ours.seconds_per_image);
  if (std::abs(our_score - baseline.score) > 1e-9)
    throw Error("the scores differ: {} and {}", our_score, baseline.score);
}

Timing time_baseline(const Options& options, const Workload& workload, const Rule& rule, bool reads_files) {
  return options.reference.empty() ? time_plain_scoring(workload, rule)
                                   : time_reference(options.reference, workload, rule, reads_files);
}

void measure_memory(const fs::path& folder) {
  for (const int images : {5000, 50000}) {
    const auto timing = time_command(write_workload(folder, TruthKind::boxes, images, 200, random_maps(14)));
    log::info("Peak memory with {} maps: {:.0f} MiB", images, timing.peak_megabytes);
  }
}

void measure_command(const Options& options, const fs::path& folder) {
  const auto write = [&](int files) { return write_workload(folder, TruthKind::boxes, files, files, random_maps(14)); };
  const auto ours = time_command(write(options.files));
  const auto first_files = write(std::min(options.baseline_files, options.files));
  report(fmt::format("Whole command, {} files", options.files), ours, time_baseline(options, first_files, v2, true),
         time_command(first_files).score);
}

void measure_scoring(const Options& options, const fs::path& folder, const std::string& work, const Rule& rule,
                     int images, const Maps& maps) {
  const auto workload =
      write_workload(folder, rule.has_masks ? TruthKind::masks : TruthKind::boxes, images, images, maps);
  const auto ours = time_scoring(workload, rule);
  report(work, ours, time_baseline(options, workload, rule, false), ours.score);
}

void run(const Options& options, const fs::path& folder) {
  const auto wants = [&](const char* part) { return options.only.empty() || options.only == part; };
  if (wants("memory")) measure_memory(folder);
  log::info("{:<36}{:>10}{:>14}{:>10}", "Processor time an image", "Ours, ms",
            options.reference.empty() ? "Plain, ms" : "Reference, ms", "Ratio");
  if (wants("command")) measure_command(options, folder);
  std::vector<std::pair<std::string, Maps>> kinds = {{"random 14x14", random_maps(14)},
                                                     {"random 28x28", random_maps(28)}};
  if (!options.cams.empty()) {
    for (const auto& entry : fs::directory_iterator(options.cams)) {
      if (entry.is_directory()) kinds.emplace_back(entry.path().filename(), maps_in(entry.path()));
    }
  }
  for (const auto& [name, maps] : kinds) {
    if (wants("v2")) measure_scoring(options, folder, "V2, " + name, v2, options.images, maps);
    if (wants("v1")) measure_scoring(options, folder, "v1, " + name, v1, options.images, maps);
  }
  if (wants("noise")) measure_scoring(options, folder, "V2, noise", v2, 1, random_maps(map_side));
  if (wants("masks"))
    measure_scoring(options, folder, "PxAP, random 14x14", {.has_masks = true}, 8 * options.images, random_maps(14));
}

/// Children inherit this.
void keep_to_one_core() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(::sched_getcpu(), &cores);
  ::sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace
}  // namespace wsol::bench

int main(int argc, char** argv) try {
  using namespace wsol;
  bench::Options options;
  Flags flags;
  flags.add("reference", &options.reference, "The command that times the reference: python reference.py CHECKOUT");
  flags.add("cams", &options.cams, "A folder with a folder of real .npy maps for each further row");
  flags.add("scratch", &options.scratch, "Where to write the maps, 400 KB each");
  flags.add("only", &options.only, "One part").choices({"memory", "command", "v2", "v1", "noise", "masks"});
  flags.add("images", &options.images, "Maps in each row of scoring").range(1);
  flags.add("files", &options.files, "Maps that the whole command reads").range(1);
  flags.add("baseline_files", &options.baseline_files, "How many of those the baseline reads").range(1);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (wants_help(arguments)) {
    log::info("{}", flags.help());
    return 0;
  }
  flags.apply(flags.parse(arguments));
  bench::keep_to_one_core();
  const auto folder = fs::absolute(options.scratch) / fmt::format("wsol-evaluation-bench-{}", ::getpid());
  bench::run(options, folder);
  fs::remove_all(folder);
  return 0;
} catch (const std::exception& error) {
  wsol::log::write(wsol::log::Level::error, error.what());
  return 1;
}
