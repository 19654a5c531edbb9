#include "wsol/train/run_folder.hpp"

#include <algorithm>
#include <array>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

constexpr const char* next_checkpoint = "next_checkpoint.safetensors";
constexpr const char* damaged_checkpoint = "damaged_checkpoint.safetensors";
constexpr std::string_view config_heading = "# The settings of a wsol_dist run. Repeat it with --config.";

bool is_empty_or_run(const fs::path& folder) {
  if (!fs::exists(folder)) return true;
  if (fs::exists(folder / run_files::config)) return read_text(folder / run_files::config).starts_with(config_heading);
  return fs::is_directory(folder) && std::ranges::all_of(fs::directory_iterator(folder), [](const auto& entry) {
           return entry.path().filename() == FolderLock::file_name || is_unpublished(entry.path());
         });
}

bool holds_work(const fs::path& folder) {
  return std::ranges::any_of(std::array{run_files::last_checkpoint, run_files::previous_checkpoint, run_files::result},
                             [&](const char* file) { return fs::exists(folder / file); });
}

/// Whether runs write a file of this name, the configuration apart. Whatever else people keep there is theirs.
bool is_run_output(const std::string& name) {
  using namespace run_files;
  constexpr std::array outputs{metrics,         run_files::log,           scoremaps,
                               "report.html",   last_checkpoint,          previous_checkpoint,
                               best_checkpoint, next_checkpoint,          damaged_checkpoint,
                               result,          "result.outcomes.h5",     "result.images.csv",
                               val_result,      "val_result.outcomes.h5", "val_result.images.csv"};
  return std::ranges::count(outputs, name) > 0;
}

}  // namespace

RunFolder::RunFolder(const RunOptions& options, Communicator group)
    : path_(options.folder()), resumes_(options.resume), group_(std::move(group)) {
  group_.on_root([&] {
    if (!is_empty_or_run(path_)) {
      throw InputError("{} exists and is not a run folder, so it is left alone; choose another --experiment_name",
                       path_);
    }
    lock_.emplace(path_);
    if (holds_work(path_) && !options.resume && !options.override_cache) {
      throw InputError(
          "{} already holds a run; continue it with --resume, replace it with --override_cache, or choose "
          "another --experiment_name",
          path_);
    }
    log_.emplace();
  });
}

std::optional<Checkpoint> RunFolder::checkpoint_to_resume() const {
  if (!resumes_) return std::nullopt;
  const auto exists = [&](const char* file) { return group_.any(group_.is_root() && fs::exists(path_ / file)); };
  std::optional<Safetensors> file;
  if (exists(run_files::last_checkpoint)) {
    try {
      file = read_safetensors(path_ / run_files::last_checkpoint, group_);
      if (!file->metadata.contains("wsol_checksum")) throw InputError("{} has lost its checksum", file->origin);
    } catch (const InputError& damage) {
      if (!exists(run_files::previous_checkpoint)) throw;
      log::warn("{}; falling back to {}", damage.what(), run_files::previous_checkpoint);
      file = read_safetensors(path_ / run_files::previous_checkpoint, group_);
      // Out of the way, or the next save would make it the previous checkpoint.
      group_.on_root([&] { fs::rename(path_ / run_files::last_checkpoint, path_ / damaged_checkpoint); });
    }
  } else if (exists(run_files::previous_checkpoint)) {
    file = read_safetensors(path_ / run_files::previous_checkpoint, group_);
  } else if (exists(run_files::result)) {
    throw InputError("{} has a result but no checkpoint to resume; --override_cache without --resume starts again",
                     path_);
  }
  return file ? std::optional(as_checkpoint(*file)) : std::nullopt;
}

void RunFolder::begin(const Settings& settings) {
  group_.on_root([&] {
    if (!resumes_) fs::remove(path_ / run_files::result);  // First, so that a half-removed run never looks finished.
    for (const auto& entry : std::vector(fs::directory_iterator(path_), {})) {
      if (is_unpublished(entry.path()) || (!resumes_ && is_run_output(entry.path().filename()))) fs::remove_all(entry);
    }
    write_file(path_ / run_files::config, fmt::format("{}\n{}", config_heading, format_settings(settings)));
    log_->open(path_ / run_files::log);
  });
}

void RunFolder::save_last(const std::function<Checkpoint()>& make) const {
  group_.on_root([&] {
    // Whole and on disk before anything is renamed, so that a full disk costs no earlier checkpoint.
    const auto next = path_ / next_checkpoint;
    const auto last = path_ / run_files::last_checkpoint;
    write_checkpoint(next, make());
    if (fs::exists(last)) fs::rename(last, path_ / run_files::previous_checkpoint);
    fs::rename(next, last);
  });
}

void RunFolder::save_best(const std::function<Checkpoint()>& make) const {
  group_.on_root([&] { write_checkpoint(path_ / run_files::best_checkpoint, make()); });
}

void RunFolder::save_history(const History& history) const {
  group_.on_root([&] { write_file(path_ / run_files::metrics, format_history(history)); });
}

void RunFolder::log_failure(const std::exception& exception) {
  if (log_) log_->add(fmt::format("ended: {}", describe(exception).what()));
}

}  // namespace wsol
