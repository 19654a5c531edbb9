#pragma once

#include <memory>

#include "wsol/methods/model_config.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/models/architectures.hpp"
#include "wsol/models/backbone.hpp"

namespace wsol {

/// One rank's part of a batch, on its device. N may be 0 in training.
struct Inputs {
  at::Tensor images;    ///< N x 3 x H x W, normalised, channels last.
  at::Tensor labels;    ///< N, int64. In training on several classes an image, N x classes floats of 0 and 1.
  at::Tensor truth;     ///< N x 1 x H x W of TruthMask's values; only for training a method that trains on truth.
  at::Tensor features;  ///< Method::frozen_features of the images, if the caller has them. They must not be changed.
};

struct Prediction {
  at::Tensor logits;  ///< N x classes; undefined if the method does not classify.
  at::Tensor maps;    ///< N x 1 x h x w: each true class's raw score map.
  /// Optional: `maps` for other labels of the same images, with no other pass through the network.
  std::function<at::Tensor(const at::Tensor& labels)> maps_for;
  at::Tensor presence;  ///< Optional, N x classes: each class's share of the image's objects.
};

/// This rank's part of one of the terms that a loss is the sum of. It has no gradient.
struct LossTerm {
  std::string name;
  at::Tensor value;
};

/// A WSOL method: its head, batch transform, loss and score map.
class Method {
 public:
  virtual ~Method() = default;
  /// This rank's part of the whole batch's loss: the ranks' parts add up to it. Collective.
  virtual at::Tensor loss(const Inputs& inputs, const Pass& pass) const = 0;
  /// Called after the weights have been updated. Returns the step's named terms, if its loss has any.
  virtual std::vector<LossTerm> finish_step() const { return {}; }
  virtual Prediction predict(const Inputs& inputs) const = 0;
  /// With MethodInfo::can_share_trunk and a frozen trunk: all that `loss`, or else `predict`, takes from the images'
  /// values. It depends on frozen weights alone, and on none of the method's flags.
  virtual at::Tensor frozen_features(const at::Tensor& /*images*/, bool /*is_training*/) const { return {}; }
};

struct Classes {
  std::int64_t count = 0;
  bool are_imagenets = false;
};

/// What a method is built from.
class MethodSetup {
 public:
  MethodSetup(const ModelConfig& config, Classes classes, Scope root)
      : config_(config), classes_(classes), root_(std::move(root)) {}

  /// Builds the backbone that the user chose, with the ability that the method needs. Call it once. Its trunk is
  /// frozen if the user or the method asks for that.
  Backbone backbone(Attachment attachment, bool is_frozen = false) const;
  std::int64_t class_count() const { return classes_.count; }
  /// The value of one of the method's flags.
  double value(const std::string& flag) const { return config_.method_value(flag); }
  /// For a method that builds its own network.
  const ModelConfig& config() const { return config_; }
  const Scope& root() const { return root_; }

 private:
  const ModelConfig& config_;
  Classes classes_;
  Scope root_;
};

/// MethodInfo::make for a class that is constructed from a MethodSetup.
template <typename Derived>
std::unique_ptr<Method> make_method(const MethodSetup& setup) {
  return std::make_unique<Derived>(setup);
}

/// A method on a backbone, with seeded initial weights.
struct Model {
  Model(ModelConfig wanted, Classes classes, std::uint64_t seed, const at::TensorOptions& options)
      : config(std::move(wanted)) {
    method = find_method(config.wsol_method).make({config, classes, {&weights, options, seed}});
  }

  ModelConfig config;
  Weights weights;
  std::unique_ptr<Method> method;
};

}  // namespace wsol
