#pragma once

#include <deque>
#include <memory>

#include "wsol/core/cache.hpp"
#include "wsol/dist/device.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {

class TensorGroup;

/// The bytes that this rank may spend on a Cache. Collective over all ranks of the job.
std::int64_t cache_budget(const RunOptions& options, const Communicator& world);

/// A group of ranks that carries out runs one after another, with what it keeps from each for the next. After an
/// exception that not all of its ranks threw, it is of no further use.
class Worker {
 public:
  struct Inputs {
    TrainingData data;
    Provenance provenance;
  };

  Worker(const Device& on, Communicator group, std::int64_t cache_bytes)
      : device(on), ranks(std::move(group)), cache(cache_bytes) {}

  /// Opens a run's data, and so packs it, unless one of the last runs had the same. Collective.
  Inputs inputs_of(const TrainConfig& config);

  Device device;
  Communicator ranks;
  Cache cache;
  /// The process groups, between trainings. A Trainer holds them alone, so that its failure breaks off their
  /// collectives.
  std::shared_ptr<TensorGroup> idle_tensor_group;
  /// This process's processor time in training steps and validations.
  double busy_seconds = 0;

 private:
  std::deque<std::pair<Settings, Inputs>> recent_inputs_;  ///< The same on all ranks, so outside the budget.
};

}  // namespace wsol
