#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "wsol/models/classifier.hpp"
#include "wsol/models/layers.hpp"

namespace wsol {

/// The benchmark does not use one trunk for each architecture: pools, final layers, initial values and tensor names
/// depend on what is attached. A method says what it attaches, and the backbone follows the benchmark for that.
enum class Attachment {
  classifier,        ///< The backbone's own classifier.
  attention_layers,  ///< The same, and layers inserted at the attention taps.
  own_heads,         ///< Heads of the method's own, on the bare trunk.
  side_outputs,      ///< The backbone's classifier, and heads on the side taps.
};

/// The named places that every backbone offers.
enum class Tap { attention_1, attention_2, attention_3, side_1, side_2, features };

struct BackboneOptions {
  Attachment attachment = Attachment::classifier;
  bool large_feature_map = false;
  bool has_imagenet_classes = false;  ///< Then a pretrained classifier may be kept.
};

/// A chain of layers with taps between them, and the architecture's conventions for what a method adds.
class Backbone {
 public:
  void append(Layer layer);
  /// Names the output so far.
  void mark(Tap tap, std::int64_t channels);
  /// Puts `layer` into the chain just before the tap.
  void insert(Tap tap, Layer layer);

  std::int64_t channels(Tap tap) const { return channels_.at(tap); }
  /// The values at the side taps and Tap::features.
  std::map<Tap, at::Tensor> taps(const at::Tensor& images, const Pass& pass) const;
  at::Tensor features(const at::Tensor& images, const Pass& pass) const { return taps(images, pass).at(Tap::features); }

  /// Makes the architecture's classifier on Tap::features.
  std::function<Classifier(std::int64_t classes)> make_classifier;
  /// Where a method makes its own layers, and how wide the benchmark has them.
  Scope head_scope;
  std::int64_t head_width = 1024;       ///< A classifying head.
  std::int64_t side_width = 512;        ///< A head on a side tap.
  std::int64_t foreground_width = 512;  ///< A one-channel head on the features.

 private:
  struct Stage {
    Layer layer;  ///< Empty at a tap.
    Tap tap{};
  };
  std::vector<Stage> stages_;
  std::map<Tap, std::int64_t> channels_;
};

/// `architecture` is one of architecture_names() (architectures.hpp).
Backbone make_backbone(const std::string& architecture, const Scope& root, const BackboneOptions& options);

}  // namespace wsol
