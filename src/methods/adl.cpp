// Attention-based dropout (Choe and Shim, 2019): layers that either hide or stress the most active region.
#include <ATen/ATen.h>

#include "wsol/methods/cam.hpp"

namespace wsol {
namespace {

Layer attention_dropout(const std::string& name, double drop_rate, double threshold) {
  return [=](const at::Tensor& input, const Pass& pass) {
    if (!pass.is_training) return input;
    const auto attention = widen(input).permute({0, 2, 3, 1}).mean(3).unsqueeze(1);
    const auto factors = pass.batch_random(name).chance(drop_rate)
                             ? attention < attention.detach().amax({2, 3}, true) * threshold
                             : attention.sigmoid();
    return input * factors.to(input.scalar_type());
  };
}

class Adl : public Cam {
 public:
  explicit Adl(const MethodSetup& setup) : Cam(setup, Attachment::attention_layers) {
    for (const auto tap : {Tap::attention_1, Tap::attention_2, Tap::attention_3}) {
      backbone_.insert(tap, attention_dropout("adl " + std::to_string(static_cast<int>(tap)),
                                              setup.value("adl_drop_rate"), setup.value("adl_threshold")));
    }
  }
};

}  // namespace

MethodInfo adl_method() {
  return taking_several_labels({"adl",
                                make_method<Adl>,
                                {{"adl_drop_rate", 0.75, "the probability that a layer hides and does not stress"},
                                 {"adl_threshold", 0.9, "hides where attention reaches this share of its maximum"}},
                                /*trains_on_truth=*/false,
                                ability::benchmark_taps});
}

}  // namespace wsol
