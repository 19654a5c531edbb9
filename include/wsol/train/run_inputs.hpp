#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/settings.hpp"

namespace wsol {

/// Fingerprints of all that a run is made from, its flags apart. Checkpoints and trials record them, and are compared
/// with today's before they are used. One is absent where it is not known, as in the files of release 0.1.
struct RunInputs {
  using Fingerprint = std::optional<std::uint64_t>;

  Fingerprint train_lists;  ///< Split::fingerprint().
  Fingerprint val_lists;
  Fingerprint train_images;  ///< Split::image_fingerprint().
  Fingerprint val_images;
  Fingerprint class_count;
  Fingerprint initial_weights;  ///< Of a local file. A repository's are not compared, which would need the network.
};

/// Those that are known, each under its member's name.
Settings to_settings(const RunInputs& inputs);
/// Ignores other names. Errors name `origin`.
RunInputs run_inputs_from(const Settings& settings, std::string_view origin);

/// "the val lists" and so on, for each input that both know and that differs.
std::vector<std::string> changed_inputs(const RunInputs& before, const RunInputs& now);

/// All that `preferred` knows, and the rest from `fallback`.
RunInputs overlay(RunInputs preferred, const RunInputs& fallback);

}  // namespace wsol
