#include "wsol/eval/outputs.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "result_file.hpp"
#include "wsol/core/error.hpp"

namespace wsol {
namespace {

/// What a run or a sweep writes in its folder, now or later.
constexpr std::array<std::string_view, 16> names_of_jobs{"config.ini",
                                                         "progress.json",
                                                         "metrics.jsonl",
                                                         "log.log",
                                                         "last_checkpoint.safetensors",
                                                         "previous_checkpoint.safetensors",
                                                         "best_checkpoint.safetensors",
                                                         "result.json",
                                                         "result.images.csv",
                                                         "val_result.json",
                                                         "val_result.images.csv",
                                                         "scoremaps",
                                                         "sweep.ini",
                                                         "trial.ini",
                                                         "trials.json",
                                                         "trials.csv"};

bool belongs_to_a_job(const fs::path& resolved) {
  const auto folder = resolved.parent_path();
  if (std::ranges::count(names_of_jobs, resolved.filename().string()) == 0) return false;
  return file_starts_with(folder / "config.ini", "# The settings of a wsol_dist run") ||
         (fs::exists(folder / "sweep.ini") && fs::exists(folder / "trials"));
}

bool is_same_place(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return a == b || fs::equivalent(a, b, absent);
}

/// By content, since users tidy run folders and move results. Only training has these settings.
bool is_of_training(const Result& result) { return result.settings.contains("epochs"); }

bool answers_yes(const OutputGuard::IsOwn& is_own, const fs::path& path) {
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

void check_writable(const std::string& flag, const fs::path& path) {
  const auto probe = fs::path(path).concat(".unpublished");
  try {
    write_file(probe, "");
  } catch (const Error& error) {
    throw InputError("{} {} cannot be written: {}", flag, path, error.what());
  }
  fs::remove(probe);
}

void OutputGuard::add_input(std::string flag, const fs::path& path) {
  if (!path.empty()) taken_.push_back({std::move(flag), resolve_path(path)});
}

void OutputGuard::claim_place(const std::string& flag, const fs::path& path) {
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

void OutputGuard::claim_file(const std::string& flag, const fs::path& path, const IsOwn& is_own) {
  const auto resolved = resolve_path(path);
  std::error_code unreadable;
  const auto status = fs::status(resolved, unreadable);
  if (fs::is_directory(status) || !path.has_filename()) throw InputError("{} {} is a folder; name a file", flag, path);
  claim_place(flag, path);
  if (!fs::exists(status)) return;
  if (fs::is_regular_file(status) && (fs::is_empty(resolved) || answers_yes(is_own, resolved))) return;
  throw InputError("{0} would overwrite {1}, which {0} did not write; name another place, or delete it", flag, path);
}

void OutputGuard::claim_result(const std::string& flag, const fs::path& path) {
  std::optional<Result> earlier;
  claim_file(flag, path, [&](const fs::path& file) {
    earlier = result_in(file);
    return earlier.has_value();
  });
  if (earlier && is_of_training(*earlier)) {
    throw InputError("{} would overwrite {}, which is the result of a training run; name another place", flag, path);
  }
  const ResultFiles files(resolve_path(fs::absolute(path).parent_path()) / path.filename());
  bool has_companion = false;
  for (const auto& companion : files.companions()) {
    std::error_code unreadable;
    has_companion = has_companion || fs::exists(companion, unreadable);
    // Beside their result they are its own, even if damaged or saved again by a spreadsheet.
    claim_file(flag, companion, [&](const fs::path& /*file*/) { return earlier || is_companion(files, companion); });
  }
  if (earlier || !has_companion) return;
  if (const auto owner = other_owner(files); !owner.empty()) {
    throw InputError("{} {} would overwrite the outcomes of the result {}; name another place", flag, path, owner);
  }
}

}  // namespace wsol
