#include "wsol/train/worker.hpp"

#include <algorithm>

#include "wsol/dist/memory_share.hpp"

namespace wsol {

std::int64_t cache_budget(const RunOptions& options, const Communicator& world) {
  const auto memory = memory_of_rank(world);
  return options.cache_gb ? static_cast<std::int64_t>(*options.cache_gb * 1e9) : memory / 4;
}

Worker::Inputs Worker::inputs_of(const TrainConfig& config) {
  constexpr std::size_t most_kept = 8;
  auto key = input_settings(config);
  auto settings = config.settings();
  for (const char* flag : {"data_root", "metadata_root", "mask_root", "shard_root", "stage_root", "storage",
                           "wsol_method", "resize_size", "crop_size", "eval_size"}) {
    key[flag] = settings[flag];
  }
  auto found = std::ranges::find(recent_inputs_, key, [](const auto& entry) -> const Settings& { return entry.first; });
  if (found == recent_inputs_.end()) {
    const auto patient = ranks.with_timeout(0);  // Packing can take hours.
    const auto data = open_training_data(config, patient);
    recent_inputs_.emplace_front(key, Inputs{data, provenance_of(config, data, patient)});
    if (recent_inputs_.size() > most_kept) recent_inputs_.pop_back();
    found = recent_inputs_.begin();
  }
  auto inputs = found->second;
  inputs.provenance.flags = config.record();
  return inputs;
}

}  // namespace wsol
