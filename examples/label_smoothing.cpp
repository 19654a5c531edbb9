// A method of one's own: CAM trained with label smoothing.
#include <ATen/ATen.h>

#include "wsol/methods/cam.hpp"
#include "wsol/methods/losses.hpp"

namespace wsol {

class LabelSmoothing : public Cam {
 public:
  explicit LabelSmoothing(const MethodSetup& setup) : Cam(setup), share_(setup.value("smoothing_share")) {}

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto scores = logits(inputs.images, pass);
    const auto towards_uniform = -scores.log_softmax(1).mean(1).sum() / pass.batch_size;
    return cross_entropy(scores, inputs.labels, pass) * (1 - share_) + towards_uniform * share_;
  }

 private:
  double share_;
};

MethodInfo smoothing_method() {
  return {"smoothing", make_method<LabelSmoothing>, {{"smoothing_share", 0.1, "the share spread over all classes"}}};
}

}  // namespace wsol
