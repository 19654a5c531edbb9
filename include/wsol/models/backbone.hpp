#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "wsol/models/classifier.hpp"
#include "wsol/models/layers.hpp"

namespace wsol {

class Transformer;

/// The benchmark does not use one trunk for each architecture: pools, final layers, initial values and tensor names
/// depend on what is attached. A method says what it attaches, and the backbone follows the benchmark for that.
/// Later methods ask for an ability (architectures.hpp) instead.
enum class Attachment {
  classifier,        ///< The backbone's own classifier.
  attention_layers,  ///< The same, and layers inserted at the attention taps.
  own_heads,         ///< Heads of the method's own, on the bare trunk.
  side_outputs,      ///< The backbone's classifier, and heads on the side taps.
};

/// The places that the benchmark's methods use. Every backbone has `features`, and the rest are an ability. Any other
/// place is a named layer.
enum class Tap { attention_1, attention_2, attention_3, side_1, side_2, features };

struct BackboneOptions {
  Attachment attachment = Attachment::classifier;
  bool large_feature_map = false;
  bool has_imagenet_classes = false;  ///< Then a pretrained classifier may be kept.
  std::string ability;                ///< The one that the method needs, if any.
  double stochastic_depth = 0;
};

/// What a classifier reads.
struct Representation {
  at::Tensor features;    ///< N x C x H x W, for maps.
  at::Tensor classified;  ///< For logits: the features again, or a transformer's class token as N x C x 1 x 1.
};

/// A chain of layers with taps and named layers between them, or a transformer, and the architecture's conventions for
/// what a method adds.
class Backbone {
 public:
  void append(Layer layer);
  /// Names the output so far.
  void mark(Tap tap, std::int64_t channels);
  void mark(std::string name, std::int64_t channels);
  /// Puts `layer` into the chain just before the tap.
  void insert(Tap tap, Layer layer);
  /// Makes this the start of the chain, with its patches as Tap::features.
  void set_transformer(std::shared_ptr<const Transformer> transformer);

  /// Only with ability::tokens.
  const Transformer& transformer() const { return *transformer_; }
  std::int64_t channels(const std::string& layer) const { return named_channels_.at(layer); }
  /// The chain from one named layer's output to another's. An empty name is the chain's start or its end.
  at::Tensor run(const std::string& after, const std::string& until, const at::Tensor& input, const Pass& pass) const;
  Representation represent(const at::Tensor& images, const Pass& pass) const;
  /// Representation::classified alone, which takes a transformer less work.
  at::Tensor classified(const at::Tensor& images, const Pass& pass) const;

  std::int64_t channels(Tap tap) const { return channels_.at(tap); }
  /// The values at the side taps and Tap::features.
  std::map<Tap, at::Tensor> taps(const at::Tensor& images, const Pass& pass) const;
  at::Tensor features(const at::Tensor& images, const Pass& pass) const { return represent(images, pass).features; }

  /// Makes the architecture's classifier on Tap::features.
  std::function<Classifier(std::int64_t classes)> make_classifier;
  bool has_pretrained_classifier = false;  ///< Whether a transformer keeps the `head` of its published weights.
  /// Where a method makes its own layers, and how wide the benchmark has them.
  Scope head_scope;
  std::int64_t head_width = 1024;       ///< A classifying head.
  std::int64_t side_width = 512;        ///< A head on a side tap.
  std::int64_t foreground_width = 512;  ///< A one-channel head on the features.

 private:
  struct Stage {
    Layer layer;  ///< Empty at a tap or a name.
    std::optional<Tap> tap;
    std::string name;

    at::Tensor operator()(const at::Tensor& input, const Pass& pass) const;
  };
  std::shared_ptr<const Transformer> transformer_;
  std::vector<Stage> stages_;
  std::map<std::string, std::int64_t> named_channels_;
  std::map<Tap, std::int64_t> channels_;
};

/// `architecture` is one of architecture_names() (architectures.hpp).
Backbone make_backbone(const std::string& architecture, const Scope& root, const BackboneOptions& options);

}  // namespace wsol
