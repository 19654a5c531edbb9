#include <fmt/ranges.h>

#include <ranges>
#include <vector>

#include "commands.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/eval/compare.hpp"
#include "wsol/records/repeats_layout.hpp"
#include "wsol/sweep/summary.hpp"

namespace wsol {
namespace {

/// The paths given, with a folder of seeds, or a sweep that tested several runs, replaced by those.
std::vector<fs::path> runs_named(const std::vector<std::string>& paths) {
  std::vector<fs::path> runs;
  for (const fs::path path : paths) {
    if (const RepeatsLayout repeats{path}; repeats.is_repeats()) {
      for (const auto& run : repeats.runs()) runs.push_back(run.folder);
      continue;
    }
    const auto sweep = read_sweep_summary(path);
    if (!sweep || sweep->winners.size() < 2) {
      runs.push_back(path);
      continue;
    }
    for (const auto& winner : sweep->winners) runs.push_back(path / winner);
  }
  return runs;
}

class Sides {
 public:
  Sides(const std::vector<std::string>& paths, const Communicator& world) {
    world.together([&] {
      runs_ = runs_named(paths);
      if (runs_.size() < 2)
        throw InputError("compare takes two results or run folders, but was given {}", runs_.size());
      for (const auto& run : runs_) results_.push_back(read_result(run));
    });
    std::vector<const Result*> all;
    all.reserve(results_.size());
    for (const auto& result : results_) all.push_back(&result);
    // Two runs are compared as they are, even if they are seeds of one experiment.
    groups_ = all.size() == 2 ? std::vector<Repeats>{{all[0]}, {all[1]}} : group_repeats(all);
    if (groups_.size() != 2) throw not_two_experiments();
  }

  const Repeats& results(int side) const { return groups_[side]; }
  std::string names(std::size_t side) const {
    std::vector<std::string> names;
    for (const auto* result : groups_[side]) names.push_back(runs_[result - results_.data()]);
    return fmt::format("{}", fmt::join(names, " "));
  }

 private:
  InputError not_two_experiments() const {
    auto text = fmt::format("compare takes the runs of two experiments, but these are of {}:", groups_.size());
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      const auto differences = experiment_differences(*groups_[0][0], *groups_[group][0]);
      text += "\n  " + names(group);
      if (!differences.empty())
        text += fmt::format(" (other {})", fmt::join(std::views::transform(differences, &Difference::name), ", "));
    }
    return InputError("{}\nRuns are of one experiment if only their --seed differs. Your own maps need a --name too",
                      text);
  }

  std::vector<fs::path> runs_;
  std::vector<Result> results_;
  std::vector<Repeats> groups_;
};

}  // namespace

Status compare_command(std::span<const std::string> arguments, const Communicator& world) {
  BootstrapOptions options{.threads = cores_of_rank()};
  std::int64_t seed = 0;
  Flags flags;
  flags.section("Bootstrap");
  flags.add("bootstrap_resamples", &options.resamples, "resamples for the 95% interval").range(1, 1e6);
  flags.add("seed", &seed, "of the resamples").range(0);
  if (wants_help(arguments)) {
    log::info(
        "Usage: wsol_dist compare A... B... [--flag value]...\n\n"
        "A and B are result files, run folders or sweep folders of the same split. Give several seeds of each, and "
        "the\n"
        "interval covers their spread too. A is the experiment that is named first.\n\n"
        "  wsol_dist compare cam.json ours.json\n"
        "  wsol_dist compare train_log/cam_seed*/ train_log/adl_seed*/\n{}",
        flags.help());
    return Status::success;
  }
  std::vector<std::string> paths;
  flags.apply(flags.parse(arguments, &paths));
  options.seed = seed;

  const Sides sides(paths, world);
  log::info("A: {}\nB: {}", sides.names(0), sides.names(1));
  const auto comparison = compare_seeds(sides.results(0), sides.results(1), options, world);
  log::info("{}", format_comparison(sides.results(0), sides.results(1), comparison));
  return Status::success;
}

}  // namespace wsol
