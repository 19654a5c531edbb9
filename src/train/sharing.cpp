#include "wsol/train/sharing.hpp"

#include "wsol/core/flags.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {

Settings training_settings(const TrainConfig& config) {
  auto copy = config;
  Flags flags;
  copy.add_flags(flags);
  auto settings = flags.values_in_use();
  std::erase_if(settings, [&](const auto& flag) {
    const auto role = flags.role_of(flag.first);
    return role == FlagRole::scoring || role == FlagRole::execution;
  });
  return settings;
}

bool has_shared_trunk(const ModelConfig& model) {
  return model.freeze_backbone && find_method(model.wsol_method).can_share_trunk;
}

Settings trunk_settings(const TrainConfig& config) {
  const auto training = training_settings(config);
  auto settings = input_settings(config);
  for (const char* flag : {"architecture", "wsol_method", "large_feature_map", "seed", "resize_size", "crop_size",
                           "batch_size", "batch_size_per_rank", "norm_group_size", "precision"}) {
    settings[flag] = training.at(flag);
  }
  return settings;
}

}  // namespace wsol
