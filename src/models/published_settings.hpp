#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "wsol/models/safetensors.hpp"

namespace wsol {

/// What the settings of published weights are compared with.
struct NetworkForm {
  bool is_transformer = false;
  std::int64_t width = 0;  ///< These four are a transformer's.
  std::int64_t heads = 0;
  std::int64_t depth = 0;
  std::int64_t patch_size = 0;
  std::vector<std::int64_t> stage_depths;  ///< A ResNet's.
  bool keeps_classifier = false;           ///< The published one, whose classes must then be ImageNet's.
};

/// What the settings state, and a transformer takes over.
struct StatedSettings {
  using Channels = std::array<double, 3>;
  std::optional<Channels> input_mean;  ///< Both are of pixels from 0 to 1.
  std::optional<Channels> input_deviation;
  std::optional<double> norm_epsilon;
  bool states_heads = false;
};

/// Reads the config.json and preprocessor_config.json in the file's metadata, and the model_args that the converter
/// leaves there. Settings that are unknown, or that the network cannot honour, are an InputError that lists them.
StatedSettings read_settings(const Safetensors& file, const NetworkForm& network);

}  // namespace wsol
