// Self-produced guidance (Zhang et al., 2018): confident pixels of the class map teach foreground to earlier layers.
#include "wsol/methods/spg.hpp"

#include <ATen/ATen.h>
#include <fmt/format.h>

#include "wsol/methods/cam.hpp"
#include "wsol/methods/losses.hpp"

namespace wsol {

Seeds mark_seeds(const at::Tensor& maps, double high, double low) {
  const auto is_high = maps > high;
  const auto is_foreground = at::where(is_high.sum({2, 3}, true) < 30, maps > maps.amax({2, 3}, true) * 0.7, is_high);
  const auto is_background = maps < low;
  return {is_foreground & ~is_background, is_foreground | is_background};
}

namespace {

class Spg : public Cam {
 public:
  explicit Spg(const MethodSetup& setup) : Cam(setup, Attachment::side_outputs) {
    const auto& scope = backbone_.head_scope;
    const auto side = backbone_.side_width;
    const auto foreground = backbone_.foreground_width;
    first_side_ = conv_relu(scope / "SPG_B_1a" / 0, {backbone_.channels(Tap::side_1), side});
    second_side_ = conv_relu(scope / "SPG_B_2a" / 0, {backbone_.channels(Tap::side_2), side});
    shared_side_ = sequence(
        {conv_relu(scope / "SPG_B_shared" / 0, {side, side}), conv(scope / "SPG_B_shared" / 2, {side, 1, {1, 1}})});
    foreground_ = sequence({conv_relu(scope / "SPG_C" / 0, {backbone_.channels(Tap::features), foreground}),
                            conv(scope / "SPG_C" / 2, {foreground, 1, {1, 1}})});
    for (std::size_t level = 0; level < thresholds_.size(); ++level) {
      thresholds_[level] = {setup.value(fmt::format("spg_threshold_{}h", level + 1)),
                            setup.value(fmt::format("spg_threshold_{}l", level + 1))};
    }
  }

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto taps = backbone_.taps(inputs.images, pass);
    const auto& features = taps.at(Tap::features);
    const auto b1 = upsample(shared_side_(first_side_(taps.at(Tap::side_1), pass), pass), inputs.images);
    const auto b2 = upsample(shared_side_(second_side_(taps.at(Tap::side_2), pass), pass), inputs.images);
    const auto c = upsample(foreground_(features, pass), inputs.images);

    const auto class_maps = classifier_.maps(features.detach(), inputs.labels).detach();
    const auto b2_foreground = b2.detach().sigmoid();
    const std::array learners{b2, b1, c};
    const std::array guides{min_max(upsample(class_maps, inputs.images)), b2_foreground,
                            (b1.detach().sigmoid() + b2_foreground) / 2};
    auto total = cross_entropy(classifier_.logits(features), inputs.labels, pass);
    for (std::size_t level = 0; level < guides.size(); ++level) {
      const auto seeds = mark_seeds(guides[level], thresholds_[level].high, thresholds_[level].low);
      total = total + pixel_cross_entropy(learners[level], seeds.is_foreground, seeds.is_marked, pass);
    }
    return total;
  }

 private:
  struct Thresholds {
    double high;
    double low;
  };

  Layer first_side_;
  Layer second_side_;
  Layer shared_side_;
  Layer foreground_;
  std::array<Thresholds, 3> thresholds_{};
};

}  // namespace

MethodInfo spg_method() {
  return {"spg",
          make_method<Spg>,
          {{"spg_threshold_1h", 0.7, "foreground seeds from the class map lie above this"},
           {"spg_threshold_1l", 0.01, "background seeds from the class map lie below this"},
           {"spg_threshold_2h", 0.5, "foreground seeds from the second side output lie above this"},
           {"spg_threshold_2l", 0.05, "background seeds from the second side output lie below this"},
           {"spg_threshold_3h", 0.7, "foreground seeds from both side outputs lie above this"},
           {"spg_threshold_3l", 0.1, "background seeds from both side outputs lie below this"}},
          /*trains_on_truth=*/false,
          ability::benchmark_taps};
}

}  // namespace wsol
