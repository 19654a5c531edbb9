#include "wsol/status/status.hpp"

#include <fmt/ranges.h>

#include "status_parts.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/folder_lock.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {

std::string describe_status(const fs::path& folder) {
  if (!fs::exists(folder))
    throw InputError("{} does not exist; a job makes its folder only once it has started", folder);
  const bool is_sweep = fs::exists(folder / "sweep.ini");
  const bool is_run =
      fs::exists(folder / run_files::config) || fs::exists(folder / run_files::result) || FolderLock::holder_of(folder);
  if (!is_sweep && !is_run) {
    throw InputError("{} is not a run or a sweep: it has no {} or sweep.ini; for the runs inside a folder, name {}",
                     folder, run_files::config, folder / "*/");
  }
  return fmt::format("{}: {}", folder, fmt::join(is_sweep ? status::of_sweep(folder) : status::of_run(folder), "\n  "));
}

}  // namespace wsol
