#include "wsol/records/output.hpp"

#include <algorithm>
#include <fstream>

#include "wsol/core/error.hpp"
#include "wsol/records/layout.hpp"

namespace wsol {
namespace {

bool is_same_place(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return a == b || fs::equivalent(a, b, absent);
}

bool answers_yes(const Output::IsOwn& is_own, const fs::path& path) {
  try {
    return is_own(path);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

fs::path resolve_path(const fs::path& path) {
  // Part by part, because a link may follow the ".." that leaves a missing folder.
  fs::path resolved;
  for (const auto& part : fs::absolute(path)) {
    if (part.empty() || part == ".") continue;
    resolved = part == ".." ? resolved.parent_path() : resolved / part;
    std::error_code absent;
    if (auto real = fs::canonical(resolved, absent); !absent) resolved = std::move(real);
  }
  return resolved;
}

bool file_starts_with(const fs::path& path, std::string_view start) {
  if (std::error_code unreadable; !fs::is_regular_file(path, unreadable)) return false;
  std::string found(start.size(), '\0');
  return std::ifstream(path, std::ios::binary).read(found.data(), std::ssize(found)) && found == start;
}

bool is_unused_folder(const fs::path& folder) {
  if (!fs::exists(folder)) return true;
  return fs::is_directory(folder) && std::ranges::all_of(fs::directory_iterator(folder), [](const auto& entry) {
           return entry.path().filename() == FolderLock::file_name || is_unpublished(entry.path());
         });
}

void check_writable(const std::string& flag, const fs::path& path) {
  const auto probe = aside_name(path);
  try {
    write_file(probe, "");
  } catch (const Error& error) {
    throw InputError("{} {} cannot be written: {}", flag, path, error.what());
  }
  fs::remove(probe);
}

void Output::add_input(std::string flag, const fs::path& path) {
  if (!path.empty()) taken_.push_back({std::move(flag), resolve_path(path)});
}

void Output::claim_place(const std::string& flag, const fs::path& path) {
  const auto resolved = resolve_path(path);
  for (const auto& other : taken_) {
    if (is_same_place(resolved, other.resolved)) {
      throw InputError("{} would overwrite {}, which is also {}; name another place", flag, path, other.flag);
    }
  }
  if (belongs_to_a_job(resolved)) {
    throw InputError("{} would overwrite {}, which belongs to the run or sweep in {}; name another place", flag, path,
                     resolved.parent_path());
  }
  taken_.push_back({flag, resolved});
}

void Output::claim_file(const std::string& flag, const fs::path& path, const IsOwn& is_own) {
  const auto resolved = resolve_path(path);
  std::error_code unreadable;
  const auto status = fs::status(resolved, unreadable);
  if (fs::is_directory(status) || !path.has_filename()) throw InputError("{} {} is a folder; name a file", flag, path);
  claim_place(flag, path);
  if (!fs::exists(status)) return;
  if (fs::is_regular_file(status) && (fs::is_empty(resolved) || answers_yes(is_own, resolved))) return;
  throw InputError("{0} would overwrite {1}, which {0} did not write; name another place, or delete it", flag, path);
}

void Output::claim_folder(const std::string& flag, const fs::path& path, const IsOwn& is_own) {
  claim_place(flag, path);
  const auto resolved = resolve_path(path);
  if (is_unused_folder(resolved) || (fs::is_directory(resolved) && answers_yes(is_own, resolved))) return;
  throw InputError("{0} {1} holds something that {0} did not write; name a new or an empty folder", flag, path);
}

}  // namespace wsol
