#pragma once

#include "wsol/methods/affinity.hpp"
#include "wsol/models/backbone.hpp"
#include "wsol/train/localizer.hpp"

namespace wsol {

/// A pretrained transformer with no head.
class FrozenTrunk {
 public:
  /// Empty `weights` are the backbone's own, or seeded ones if it has none. Collective.
  FrozenTrunk(std::string architecture, const std::string& weights, const Device& device, const Communicator& group);

  const std::string& architecture() const { return architecture_; }
  /// A repository, an absolute path, or nothing for seeded weights.
  const std::string& location() const { return location_; }
  std::uint64_t fingerprint() const { return fingerprint_; }
  at::Device device() const { return device_; }
  const Transformer::Shape& shape() const { return backbone_.transformer().shape(); }

  /// `images` are as in Inputs.
  Patches patches(const at::Tensor& images) const { return read_patches(backbone_.transformer(), images); }

 private:
  std::string architecture_;
  std::string location_;
  std::uint64_t fingerprint_ = 0;
  at::Device device_;
  Weights weights_;
  Backbone backbone_;
};

/// Moves the edges of any maps onto those of the image's objects.
class Refiner {
 public:
  explicit Refiner(FrozenTrunk trunk) : trunk_(std::move(trunk)) {}

  /// N x K raw maps of any size, of N images of any size, to raw maps on the trunk's grid.
  at::Tensor refine(const at::Tensor& maps, const at::Tensor& images) const;
  /// Its flags, and a checksum of its weights.
  Settings description() const;
  at::Device device() const { return trunk_.device(); }

 private:
  FrozenTrunk trunk_;
};

/// As float64 on the CPU. Throws a Localizer::NotFinite that names `origin`.
at::Tensor finite_on_host(const at::Tensor& values, std::string_view origin);

/// MapBatch::read_map for M x 1 x h x w raw maps, as finite_on_host gives them.
std::function<void(std::int64_t, ScoreMap&)> map_reader(at::Tensor maps, MapOptions options);

}  // namespace wsol
