#include <fmt/ranges.h>

#include "status_parts.hpp"
#include "wsol/core/folder_lock.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/metrics/seeds.hpp"
#include "wsol/records/repeats_layout.hpp"

namespace wsol::status {

Lines of_repeats(const fs::path& folder) {
  const auto runs = RepeatsLayout{folder}.runs();
  const bool is_running = FolderLock::holder_of(folder).has_value();
  Lines lines{is_running ? "running" : "not running; --resume continues it"};
  std::vector<Result> results;
  for (const auto& run : runs) {
    const bool has_started = run.is_run() || FolderLock::holder_of(run.folder);
    const auto own = has_started ? of_run(run.folder) : Lines{"not started"};
    lines.push_back(fmt::format("seed {}: {}", run.folder.filename(), fmt::join(own, "; ")));
    if (own.front() == "finished") results.push_back(read_result(run.result));
  }
  if (results.size() < runs.size() || is_running) return lines;
  lines.front() = "finished";
  Repeats all;
  for (const auto& result : results) all.push_back(&result);
  if (all.size() > 1 && group_repeats(all).size() == 1) {
    lines.push_back(
        fmt::format("test {} {} over {} seeds", results.front().metric, format_spread(spread_of(all)), all.size()));
  }
  return lines;
}

}  // namespace wsol::status
