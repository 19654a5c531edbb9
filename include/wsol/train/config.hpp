#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "wsol/core/settings.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/inference/extraction.hpp"
#include "wsol/methods/model_config.hpp"
#include "wsol/shards/options.hpp"

namespace wsol {

struct OptimiserOptions {
  double lr = 0.001;
  int lr_decay_frequency = 3;
  double lr_classifier_ratio = 10;
  double momentum = 0.9;
  double weight_decay = 1e-4;
  std::string lr_scaling = "none";
  double warmup_epochs = 0;
  std::string name = "sgd";
  std::string lr_schedule = "step";
  std::vector<int> lr_decay_epochs;
  double lr_bias_ratio = 1;
  std::string weight_decay_exemption = "none";
};

/// How a job was started, for messages that suggest another command.
struct Invocation {
  Settings flags;  ///< Of the command line, and experiment_name in any case.
  int ranks = 1;
};

/// How a run is carried out. None of this changes its outcome beyond rounding, so it may differ on resuming.
struct RunOptions {
  std::filesystem::path log_root = "train_log/";
  std::string experiment_name;
  bool override_cache = false;
  bool resume = false;
  std::int64_t checkpoint_every_steps = 0;
  double checkpoint_every_minutes = 15;  ///< Less loses less work to a crash, and costs more writing.
  std::string device = "auto";
  double timeout = 1800;  ///< Seconds. Must exceed the slowest step and the slowest write of a checkpoint.
  std::string name;       ///< In tables and figures. Empty names the run after its method.
  bool tensorboard = false;
  std::optional<double> cache_gb;        ///< Of each rank. Without it, a quarter of its share of the job's memory.
  std::optional<Invocation> invocation;  ///< No flag. None in a sweep.

  void add_flags(Flags& flags);
  std::filesystem::path folder() const { return log_root / experiment_name; }
};

/// A field for each training flag.
struct TrainConfig {
  DataOptions data;
  int resize_size = 256;
  bool proxy_training_set = false;
  int num_val_sample_per_class = 0;

  ModelConfig model;
  Extraction extraction;
  bool pretrained = true;
  std::string pretrained_path;
  std::filesystem::path init_from;

  std::int64_t seed = 0;
  int epochs = 10;
  int batch_size = 32;
  int batch_size_per_rank = 0;  ///< Replaced by the batch_size that it gives, when a run starts (choices.hpp).
  int norm_group_size = 0;
  OptimiserOptions optimiser;
  std::string precision = "auto";
  bool sync_bn = true;
  std::string eval_checkpoint_type = "last";

  EvalOptions eval;
  RunOptions run;

  int preset_batch_size = 32;  ///< The batch that the preset's learning rate is meant for.
  bool is_untuned = false;     ///< The learning rate was left out, and no preset was tuned for this case.

  void add_flags(Flags& flags);
  /// What config.ini holds: no other method's flags, and not --resume or --override_cache, so that repeating a run
  /// deletes nothing.
  Settings settings() const;
  /// What its Provenance holds.
  RecordedFlags record() const;
};

/// The flags `given`, with presets for those left out. Throws an InputError if they do not make sense together.
TrainConfig resolve_config(const Settings& given);

}  // namespace wsol
