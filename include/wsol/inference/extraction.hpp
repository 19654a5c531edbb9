#pragma once

#include <string>

#include "wsol/core/settings.hpp"
#include "wsol/methods/model_config.hpp"

namespace wsol {

/// How score maps are taken from a network, which is independent of how it was trained.
struct Extraction {
  std::string extractor = "native";
  std::string layer;  ///< Empty means the extractor's default for the backbone.
  int eval_size = 0;  ///< 0 means the network's crop_size.

  void add_flags(Flags& flags);
  /// Throws an InputError if this cannot work with the network, naming what can.
  void check(const ModelConfig& network) const;

  bool needs_logits() const;
  /// Whether the maps are the same for every class, and whatever head the network has.
  bool reads_only_trunk() const { return extractor != "native" && !needs_logits(); }

  int side(const ModelConfig& network) const { return eval_size > 0 ? eval_size : network.crop_size; }
  /// The layer that is read, or nothing if the extractor reads none.
  std::string layer_in(const ModelConfig& network) const;
  /// The flags that are not at their defaults, with the layer spelt out. Results record them.
  Settings description(const ModelConfig& network) const;
};

/// From those of `settings` that describe an extraction.
Extraction extraction_from(const Settings& settings);

}  // namespace wsol
