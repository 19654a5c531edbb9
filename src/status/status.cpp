#include "wsol/status/status.hpp"

#include <fmt/ranges.h>

#include "status_parts.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/folder_lock.hpp"
#include "wsol/records/repeats_layout.hpp"

namespace wsol {

std::string describe_status(const fs::path& folder) {
  if (!fs::exists(folder))
    throw InputError("{} does not exist; a job makes its folder only once it has started", folder);
  if (RepeatsLayout{folder}.is_repeats())
    return fmt::format("{}: {}", folder, fmt::join(status::of_repeats(folder), "\n  "));
  const RunLayout run{folder};
  const SweepLayout sweep{folder};
  const bool is_sweep = sweep.is_sweep();
  const bool is_run = fs::exists(run.config) || fs::exists(run.result) || FolderLock::holder_of(folder);
  if (!is_sweep && !is_run) {
    throw InputError("{} is not a run or a sweep: it has no {} or {}; for the runs inside a folder, name {}", folder,
                     run.config.filename(), sweep.definition.filename(), folder / "*/");
  }
  return fmt::format("{}: {}", folder, fmt::join(is_sweep ? status::of_sweep(folder) : status::of_run(folder), "\n  "));
}

}  // namespace wsol
