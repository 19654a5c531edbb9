#include <vector>

#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/eval/compare.hpp"

namespace wsol {

Status compare_command(std::span<const std::string> arguments, const Communicator& world) {
  BootstrapOptions options{.threads = cores_of_rank()};
  std::int64_t seed = 0;
  Flags flags;
  flags.section("Bootstrap");
  flags.add("bootstrap_resamples", &options.resamples, "Resamples for the 95% interval").range(1, 1e6);
  flags.add("seed", &seed, "Of the resamples").range(0);
  if (wants_help(arguments)) {
    log::info("Usage: wsol_dist compare A B\n\nA and B are result files or run folders of the same split.\n{}",
              flags.help());
    return Status::success;
  }
  std::vector<std::string> paths;
  flags.apply(flags.parse(arguments, &paths));
  options.seed = seed;
  if (paths.size() != 2) throw InputError("compare takes two results or run folders, but was given {}", paths.size());

  std::vector<Result> results;
  world.together([&] {
    for (const auto& path : paths) results.push_back(read_result(path));
  });
  log::info("A: {}\nB: {}", paths[0], paths[1]);
  log::info("{}", format_comparison(results[0], results[1], compare(results[0], results[1], options, world)));
  return Status::success;
}

}  // namespace wsol
