#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "wsol/train/model_source.hpp"

namespace wsol::prediction {

/// What a network says of one image.
struct Reading {
  int label = 0;
  std::optional<double> probability;  ///< Of that label, if the network classifies.
  std::vector<double> raw_map;
  int height = 0;
  int width = 0;
};

/// A checkpoint's network, taking maps as its run did.
class Network {
 public:
  Network(const Checkpoint& checkpoint, const Device& device);

  /// The side of its input.
  int side() const;
  bool classifies() const;
  /// `pixels` are whole images of RGB bytes. Without `labels`, each map is of the likeliest class.
  std::vector<Reading> read(std::span<const std::uint8_t> pixels, std::span<const std::int64_t> labels) const;

 private:
  Device device_;
  Extraction extraction_;
  std::shared_ptr<const Model> model_;
};

}  // namespace wsol::prediction
