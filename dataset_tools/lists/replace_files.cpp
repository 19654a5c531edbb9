#include "replace_files.hpp"

#include <algorithm>

#include "wsol/core/error.hpp"

namespace wsol::listing {
namespace {

constexpr const char* work_name = ".replacing";

void replace_with_link(const fs::path& path, const fs::path& target, const fs::path& work) {
  fs::create_symlink(target, work / "link");
  fs::rename(work / "link", path);
}

void move_or_remove(const fs::path& from, const fs::path& to) {
  if (fs::exists(from)) {
    fs::rename(from, to);
  } else {
    fs::remove(to);
  }
}

/// Puts in each link's place the file that it leads to, which changes nothing that a reader sees.
void settle(const fs::path& folder, const std::vector<fs::path>& names) {
  const auto work = folder / work_name;
  for (const auto& name : names) {
    const auto path = folder / name;
    if (fs::is_symlink(path) && fs::read_symlink(path).native().find(work_name) != std::string::npos) {
      move_or_remove(work / "current" / name, path);
    }
  }
  fs::remove_all(work);
  for (const auto& name : names) {
    const auto parent = folder / name.parent_path();
    if (name.has_parent_path() && !fs::is_symlink(parent) && fs::is_directory(parent) && fs::is_empty(parent)) {
      fs::remove(parent);
    }
  }
}

void switch_to_new_files(const fs::path& folder, const std::vector<fs::path>& names) {
  const auto work = folder / work_name;
  for (const auto& name : names) fs::create_directories((folder / name).parent_path());
  std::error_code error;
  fs::create_symlink("old", work / "current", error);
  if (error == std::errc::operation_not_permitted || error == std::errc::operation_not_supported) {
    // A file system without links, such as exFAT. Earlier and new files are still never mixed.
    for (const auto& name : names) fs::remove(folder / name);
    for (const auto& name : names) move_or_remove(work / "new" / name, folder / name);
    return;
  }
  if (error) throw Error("cannot write in {}: {}", folder, error.message());
  for (const auto& name : names) {
    const auto path = folder / name;
    if (!fs::exists(path) && !fs::exists(work / "new" / name)) continue;
    if (fs::exists(path)) publish(work / "old" / name, [&](const fs::path& copy) { fs::copy_file(path, copy); });
    replace_with_link(path, fs::relative(work, path.parent_path()) / "current" / name, work);
  }
  replace_with_link(work / "current", "new", work);
}

}  // namespace

void replace_files(const fs::path& folder, const std::vector<fs::path>& names,
                   const std::function<void(const fs::path&)>& write) {
  settle(folder, names);  // After a kill.
  try {
    write(folder / work_name / "new");
    switch_to_new_files(folder, names);
  } catch (...) {
    settle(folder, names);
    throw;
  }
  settle(folder, names);
}

}  // namespace wsol::listing
