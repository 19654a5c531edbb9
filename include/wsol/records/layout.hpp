#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/core/settings.hpp"

/// The names of the files of runs and sweeps, which docs/reference/run-folders.md describes.
namespace wsol {

/// Made as `RunLayout{folder}`.
struct RunLayout {
  enum class Entry {
    foreign,     ///< Whatever else people keep there.
    by_product,  ///< It may be lost.
    work         ///< Only training could make it again.
  };

  fs::path folder;
  fs::path config = folder / "config.ini";
  fs::path metrics = folder / "metrics.jsonl";
  fs::path log = folder / "log.log";
  fs::path progress = folder / "progress.json";
  fs::path last_checkpoint = folder / "last_checkpoint.safetensors";
  fs::path previous_checkpoint = folder / "previous_checkpoint.safetensors";
  fs::path next_checkpoint = folder / "next_checkpoint.safetensors";
  fs::path damaged_checkpoint = folder / "damaged_checkpoint.safetensors";
  fs::path best_checkpoint = folder / "best_checkpoint.safetensors";
  fs::path result = folder / "result.json";
  fs::path val_result = folder / "val_result.json";
  fs::path scoremaps = folder / "scoremaps";
  fs::path report = folder / "report.html";
  fs::path trial_record = folder / "trial.ini";

  /// Where a run that was finished at this length is kept when it is extended.
  RunLayout after_epoch(int epochs) const;
  /// The copy of a --method_file. It is for the reader, and is never run.
  fs::path method_copy(const std::string& checksum) const { return folder / ("method_" + checksum + ".py"); }
  /// What an entry of a run folder is, by its name.
  static Entry kind_of(const fs::path& entry);

  /// Whether a run wrote the folder's config.ini.
  bool is_run() const;
  void write_config(const Settings& settings) const;
  /// The checkpoint that the run tests, or else the one that is left. Empty if there is neither.
  fs::path tested_checkpoint() const;
};

/// Made as `SweepLayout{folder}`.
struct SweepLayout {
  static constexpr const char* seed_mark = "_seed_";

  fs::path folder;
  fs::path definition = folder / "sweep.ini";
  fs::path progress = folder / "progress.json";
  fs::path summary = folder / "trials.json";
  fs::path table = folder / "trials.csv";
  fs::path result = folder / "result.json";
  fs::path trials = folder / "trials";
  fs::path winners = folder / "winners";

  RunLayout trial(std::int64_t index) const;
  /// `cell` is DATASET_ARCHITECTURE_METHOD. `further_seed` is given for a seed that the search did not train.
  RunLayout winner(const std::string& cell, std::int64_t index, const std::string& further_seed = "") const;
  /// Every run that is or was a winner, sorted.
  std::vector<RunLayout> winner_runs() const;

  bool is_sweep() const { return fs::exists(definition); }
};

/// A result's files. Made as `ResultLayout{json}`.
struct ResultLayout {
  fs::path json;
  fs::path csv = beside(".images.csv");
  fs::path hdf5_outcomes = beside(".outcomes.h5");
  fs::path packed_outcomes = beside(".outcomes.bin");

  fs::path beside(const char* ending) const;
  /// All but the JSON file.
  std::vector<fs::path> companions() const { return {csv, hdf5_outcomes, packed_outcomes}; }
};

/// Whether a run or a sweep writes this file, now or later, and no other command may.
bool belongs_to_a_job(const fs::path& path);

}  // namespace wsol
