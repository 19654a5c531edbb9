#include "wsol/train/run_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "wsol/core/error.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/train/event_log.hpp"

namespace wsol {
namespace {

constexpr const char* next_checkpoint = "next_checkpoint.safetensors";
constexpr const char* damaged_checkpoint = "damaged_checkpoint.safetensors";
constexpr std::string_view config_heading = "# The settings of a wsol_dist run. Repeat it with --config.";

std::string config_text(const Settings& settings) {
  return fmt::format("{}\n{}", config_heading, format_settings(settings));
}

bool is_empty_or_run(const fs::path& folder) {
  if (!fs::exists(folder)) return true;
  if (const auto config = folder / run_files::config; fs::exists(config)) {
    return read_text(config, max_settings_bytes).starts_with(config_heading);
  }
  return fs::is_directory(folder) && std::ranges::all_of(fs::directory_iterator(folder), [](const auto& entry) {
           return entry.path().filename() == FolderLock::file_name || is_unpublished(entry.path());
         });
}

/// Whether the entry is something that a run made and that only training could make again. People tidy folders down to
/// any of these.
bool is_work(const std::string& name) {
  using namespace run_files;
  constexpr std::array work{metrics,
                            scoremaps,
                            last_checkpoint,
                            previous_checkpoint,
                            best_checkpoint,
                            damaged_checkpoint,
                            result,
                            "result.outcomes.h5",
                            "result.images.csv",
                            val_result,
                            "val_result.outcomes.h5",
                            "val_result.images.csv"};
  return std::ranges::count(work, name) > 0;
}

/// Whether runs write a file of this name, the configuration apart. Whatever else people keep there is theirs.
bool is_run_output(const std::string& name) {
  return is_work(name) || name == run_files::log || name == run_files::progress || name == next_checkpoint ||
         name == "report.html" || EventLog::is_own_file(name);
}

/// The names of the work in a folder, sorted.
std::vector<std::string> work_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (is_work(entry.path().filename())) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

fs::path checkpoint_of(const fs::path& file_or_run) {
  std::array names{run_files::last_checkpoint, run_files::best_checkpoint};
  std::error_code absent;
  if (const auto config = file_or_run / run_files::config; fs::exists(config, absent)) {
    if (read_settings(config)["eval_checkpoint_type"] == "best") std::ranges::reverse(names);
  }
  for (const char* name : names) {
    if (fs::exists(file_or_run / name, absent)) return file_or_run / name;
  }
  return file_or_run;
}

RunFolder::RunFolder(const RunOptions& options, Communicator group)
    : path_(options.folder()),
      resumes_(options.resume),
      overrides_(options.override_cache && !options.resume),
      group_(std::move(group)) {
  group_.on_root([&] {
    if (!is_empty_or_run(path_)) {
      throw InputError("{} exists and is not a run folder, so it is left alone; choose another --experiment_name",
                       path_);
    }
    lock_.emplace(path_);
    const auto work = overrides_ ? std::vector<std::string>() : work_in(path_);
    if (!work.empty() && !fs::exists(path_ / run_files::last_checkpoint) &&
        !fs::exists(path_ / run_files::previous_checkpoint)) {
      throw InputError(
          "{} holds a run's {} but no checkpoint to resume; replace them with --override_cache and no --resume, or "
          "choose another --experiment_name",
          path_, fmt::join(work, ", "));
    }
    if (!work.empty() && !resumes_) {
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
  std::optional<Safetensors> file;
  if (has(run_files::last_checkpoint)) {
    try {
      file = read_safetensors(path_ / run_files::last_checkpoint, group_);
      if (!file->metadata.contains("wsol_checksum")) throw InputError("{} has lost its checksum", file->origin);
    } catch (const InputError& damage) {
      if (!has(run_files::previous_checkpoint)) throw;
      log::warn("{}; falling back to {}", damage.what(), run_files::previous_checkpoint);
      file = read_safetensors(path_ / run_files::previous_checkpoint, group_);
      // Out of the way, or the next save would make it the previous checkpoint.
      group_.on_root([&] { fs::rename(path_ / run_files::last_checkpoint, path_ / damaged_checkpoint); });
    }
  } else if (has(run_files::previous_checkpoint)) {
    file = read_safetensors(path_ / run_files::previous_checkpoint, group_);
  }
  return file ? std::optional(as_checkpoint(*file)) : std::nullopt;
}

bool RunFolder::has(const char* file) const { return group_.any(group_.is_root() && fs::exists(path_ / file)); }

void RunFolder::begin(const Settings& settings) {
  group_.on_root([&] {
    if (overrides_) fs::remove(path_ / run_files::result);  // First, so that a half-removed run never looks finished.
    for (const auto& entry : std::vector(fs::directory_iterator(path_), {})) {
      if (is_unpublished(entry.path()) || (overrides_ && is_run_output(entry.path().filename()))) fs::remove_all(entry);
    }
    write_file(path_ / run_files::config, config_text(settings));
    log_->open(path_ / run_files::log);
  });
}

void RunFolder::set_results_aside(const Checkpoint& finished) const {
  using namespace run_files;
  group_.on_root([&] {
    const auto aside = path_ / fmt::format("after_epoch_{}", finished.settings.at("epochs"));
    write_file(aside / config, config_text(finished.settings));
    for (const char* name : {metrics, last_checkpoint, best_checkpoint}) {
      if (!fs::exists(path_ / name)) continue;
      publish(aside / name, [&](const fs::path& temporary) { fs::copy_file(path_ / name, temporary); });
    }
    if (fs::exists(path_ / scoremaps)) {
      fs::remove_all(aside / scoremaps);
      fs::rename(path_ / scoremaps, aside / scoremaps);
    }
    for (const char* name : {val_result, result}) {  // The test result goes last: while it is here, all this is redone.
      if (!fs::exists(path_ / name)) continue;
      auto moved = read_result(path_ / name);
      moved.source["checkpoint"] = fs::absolute(aside / fs::path(moved.source["checkpoint"]).filename());
      write_result(aside / name, moved);
      remove_result(path_ / name);
    }
    log::info("Extending the run; its earlier results are now in {}", aside);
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
