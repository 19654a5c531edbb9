#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <vector>

namespace wsol {

/// A look inside a prediction. While one lives, this thread's backbones report to it, whichever method runs them.
class Inspection {
 public:
  struct Request {
    std::string layer;             ///< The named layer to keep, if any.
    bool keeps_attention = false;  ///< Transformers then compute their attention in the open.
    /// Autograd is switched on from what is kept, so that the layers before it keep no activations.
    bool needs_gradient = false;
    bool guides_gradient = false;  ///< ReLUs then pass back only positive gradients.
    bool keeps_last_heads = false;
  };

  explicit Inspection(Request request);
  Inspection(const Inspection&) = delete;
  Inspection& operator=(const Inspection&) = delete;
  ~Inspection();

  /// The one that is alive on this thread, or none.
  static Inspection* current();

  /// Turns a layer's output, or its gradient, into N x C x H x W.
  using Layout = std::function<at::Tensor(const at::Tensor&)>;

  const Request request;
  at::Tensor activation;
  Layout as_grid;                     ///< Of `activation`, or of a row of attention given a last dimension of 1.
  std::vector<at::Tensor> attention;  ///< N x heads x queries x keys, for each block.
  at::Tensor last_queries;            ///< Of a transformer's last block, as in Heads.
  at::Tensor last_keys;

 private:
  bool had_gradients_;
};

/// For backbones: reports a named layer's output, and returns the tensor to go on with.
at::Tensor inspect_layer(const std::string& name, const at::Tensor& output, const Inspection::Layout& as_grid = {});

/// For backbones: a ReLU, in place, that an Inspection can guide.
at::Tensor rectify(const at::Tensor& input);

}  // namespace wsol
