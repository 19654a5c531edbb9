#pragma once

#include "wsol/methods/method.hpp"

namespace wsol {

/// Class activation mapping (Zhou et al., 2016): a classifier trained with cross-entropy. Methods that change only the
/// batch, the loss or the inside of the backbone derive from it.
class Cam : public Method {
 public:
  explicit Cam(const MethodSetup& setup, Attachment attachment = Attachment::classifier);
  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override;
  Prediction predict(const Inputs& inputs) const override;

 protected:
  at::Tensor logits(const at::Tensor& images, const Pass& pass) const;
  Prediction predict_from(const Representation& seen, const at::Tensor& labels) const;

  Backbone backbone_;
  Classifier classifier_;
};

}  // namespace wsol
