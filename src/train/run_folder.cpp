#include "wsol/train/run_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"
#include "wsol/train/event_log.hpp"

namespace wsol {
namespace {

/// The names of the work in a folder, sorted. People tidy folders down to any of these.
std::vector<std::string> work_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (RunLayout::kind_of(entry) == RunLayout::Entry::work) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

void refuse_input_of(const RunLayout& run, const std::string& flag, const fs::path& input) {
  if (!fs::exists(input)) return;
  const auto file = fs::is_directory(input) ? RunLayout{input}.tested_checkpoint() : input;
  if (file.empty()) return;
  const auto inside = resolve_path(file).lexically_relative(resolve_path(run.folder));
  if (RunLayout::kind_of(*inside.begin()) == RunLayout::Entry::foreign) return;
  throw InputError(
      "{} {} is this run's own, which it would replace; choose another --experiment_name, or extend the run with "
      "--resume and a larger --epochs",
      flag, input);
}

}  // namespace

void remove_run(const RunLayout& run) {
  fs::remove(run.result);  // First, so that a half-removed run never looks finished.
  for (const fs::path& entry : std::vector(fs::directory_iterator(run.folder), {})) {
    const bool is_own =
        RunLayout::kind_of(entry) != RunLayout::Entry::foreign || EventLog::is_own_file(entry.filename());
    if (!is_own || entry == run.config) continue;
    if (const RunLayout shorter{entry}; !fs::is_symlink(entry) && shorter.is_run()) {
      remove_run(shorter);
      fs::remove(shorter.config);
      if (fs::is_empty(entry)) fs::remove(entry);
    } else if (entry == run.scoremaps || !fs::is_directory(fs::symlink_status(entry))) {
      fs::remove_all(entry);
    }
  }
}

void refuse_own_weights(const RunLayout& run, const TrainConfig& config) {
  refuse_input_of(run, "--init_from", config.init_from);
  if (config.pretrained) refuse_input_of(run, "--pretrained_path", config.pretrained_path);
}

Differences differences_but_for_length(const Provenance& stored, const Provenance& today) {
  auto found = differences(stored, today);
  std::erase_if(found, [](const Difference& one) {
    return one.name == "epochs" && parse_number(one.stored) < parse_number(one.today);
  });
  return found;
}

RunFolder::RunFolder(const RunOptions& options, Communicator group)
    : files_{options.folder()},
      resumes_(options.resume),
      overrides_(options.override_cache && !options.resume),
      group_(std::move(group)) {
  group_.on_root([&] {
    const auto& folder = files_.folder;
    if (!is_unused_folder(folder) && !files_.is_run()) {
      throw InputError("{} exists and is not a run folder, so it is left alone; choose another --experiment_name",
                       folder);
    }
    output_.lock(folder);
    const auto work = overrides_ ? std::vector<std::string>() : work_in(folder);
    if (!work.empty() && !fs::exists(files_.last_checkpoint) && !fs::exists(files_.previous_checkpoint)) {
      throw InputError(
          "{} holds a run's {} but no checkpoint to resume; replace them with --override_cache and no --resume, or "
          "choose another --experiment_name",
          folder, fmt::join(work, ", "));
    }
    if (!work.empty() && !resumes_) {
      throw InputError(
          "{} already holds a run; continue it with --resume, replace it with --override_cache, or choose "
          "another --experiment_name",
          folder);
    }
    log_.emplace();
  });
}

std::optional<Checkpoint> RunFolder::checkpoint_to_resume() const {
  if (!resumes_) return std::nullopt;
  std::optional<Safetensors> file;
  if (has(files_.last_checkpoint)) {
    try {
      file = read_safetensors(files_.last_checkpoint, group_);
      if (!file->metadata.contains("wsol_checksum")) throw InputError("{} has lost its checksum", file->origin);
    } catch (const InputError& damage) {
      if (!has(files_.previous_checkpoint)) throw;
      log::warn("{}; falling back to {}", damage.what(), files_.previous_checkpoint.filename());
      file = read_safetensors(files_.previous_checkpoint, group_);
      // Out of the way, or the next save would make it the previous checkpoint.
      group_.on_root([&] { fs::rename(files_.last_checkpoint, files_.damaged_checkpoint); });
    }
  } else if (has(files_.previous_checkpoint)) {
    file = read_safetensors(files_.previous_checkpoint, group_);
  }
  return file ? std::optional(as_checkpoint(*file)) : std::nullopt;
}

bool RunFolder::has(const fs::path& file) const { return group_.any(group_.is_root() && fs::exists(file)); }

void RunFolder::begin(const Settings& settings) {
  group_.on_root([&] {
    if (overrides_) remove_run(files_);
    for (const auto& entry : std::vector(fs::directory_iterator(files_.folder), {})) {
      if (is_unpublished(entry.path())) fs::remove_all(entry);
    }
    files_.write_config(settings);
    log_->open(files_.log);
  });
}

void RunFolder::set_results_aside(const Checkpoint& finished) const {
  group_.on_root([&] {
    const auto aside = files_.after_epoch(finished.provenance.stage->epochs);
    aside.write_config(finished.settings);
    for (const auto file : {&RunLayout::metrics, &RunLayout::last_checkpoint, &RunLayout::best_checkpoint}) {
      if (!fs::exists(files_.*file)) continue;
      publish(aside.*file, [&](const fs::path& temporary) { fs::copy_file(files_.*file, temporary); });
    }
    if (fs::exists(files_.scoremaps)) {
      fs::remove_all(aside.scoremaps);
      fs::rename(files_.scoremaps, aside.scoremaps);
    }
    // The test result goes last: while it is here, all this is redone.
    for (const auto file : {&RunLayout::val_result, &RunLayout::result}) {
      if (!fs::exists(files_.*file)) continue;
      auto moved = read_result(files_.*file);
      moved.source["checkpoint"] = fs::absolute(aside.folder / fs::path(moved.source["checkpoint"]).filename());
      write_result(aside.*file, moved);
      remove_result(files_.*file);
    }
    log::info("Extending the run; its earlier results are now in {}", aside.folder);
  });
}

void RunFolder::save_last(const std::function<Checkpoint()>& make) const {
  group_.on_root([&] {
    // Whole and on disk before anything is renamed, so that a full disk costs no earlier checkpoint.
    write_checkpoint(files_.next_checkpoint, make());
    if (fs::exists(files_.last_checkpoint)) fs::rename(files_.last_checkpoint, files_.previous_checkpoint);
    fs::rename(files_.next_checkpoint, files_.last_checkpoint);
  });
}

void RunFolder::save_best(const std::function<Checkpoint()>& make) const {
  group_.on_root([&] { write_checkpoint(files_.best_checkpoint, make()); });
}

void RunFolder::mark_best_as_final(const TrainConfig& config, const Provenance& run) const {
  group_.on_root([&] {
    Checkpoint best;
    try {
      best = as_checkpoint(read_safetensors(files_.best_checkpoint, {}));
    } catch (const InputError&) {
      return;  // It was tidied away or is damaged, which matters only if it is to be tested.
    }
    auto& stage = best.provenance.stage;
    if (!stage || stage->epochs_done == config.epochs || !differences_but_for_length(best.provenance, run).empty())
      return;
    best.settings = config.settings();
    best.provenance = run;
    stage = {config.epochs, 0, config.epochs, true};
    write_checkpoint(files_.best_checkpoint, best);
  });
}

void RunFolder::save_history(const History& history) const {
  group_.on_root([&] { write_file(files_.metrics, format_history(history)); });
}

void RunFolder::log_failure(const std::exception& exception) {
  if (log_) log_->add(fmt::format("ended: {}", describe(exception).what()));
}

}  // namespace wsol
