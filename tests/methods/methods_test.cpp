#include "support/networks.hpp"
#include "wsol/methods/cutmix.hpp"
#include "wsol/methods/has.hpp"
#include "wsol/methods/losses.hpp"
#include "wsol/methods/spg.hpp"

namespace wsol {
MethodInfo smoothing_method();
}

namespace wsol::test {
namespace {

Model tiny(const std::string& method, const Settings& more = {}, at::ScalarType type = at::kDouble) {
  return {model_config(overlay(more, {{"architecture", tiny_backbone_for(method)}, {"wsol_method", method}})),
          {3},
          0,
          doubles().dtype(type)};
}

/// Images whose every value is their label, which is their position.
Inputs numbered_inputs(std::int64_t count) {
  const auto labels = at::arange(count, doubles().dtype(at::kLong));
  return {labels.view({count, 1, 1, 1}).expand({count, 3, 224, 224}).to(at::kFloat), labels};
}

}  // namespace

TEST(HideAndSeek, HidesWholeCellsFromTheTopLeftAtTheRate) {
  const auto ones = at::ones({8, 3, 224, 224}, doubles());
  const auto hidden = hide_patches(ones, 10, 0.3, training_pass(8));
  const auto cells = hidden.narrow(1, 0, 1).slice(2, 0, 224, 10).slice(3, 0, 224, 10);
  const auto tiled = cells.repeat_interleave(10, 2).repeat_interleave(10, 3).narrow(2, 0, 224).narrow(3, 0, 224);
  EXPECT_TRUE(hidden.equal(tiled.expand_as(hidden)));
  EXPECT_NEAR(number(cells.mean()), 0.7, 0.025);
  EXPECT_FALSE(hidden[0].equal(hidden[1]));
  EXPECT_TRUE(hide_patches(ones, 0, 1, training_pass(8)).equal(ones));
  EXPECT_EQ(number(hide_patches(ones, 224, 1, training_pass(8)).sum()), 0);
}

TEST(CutMix, PastesOneBoxFromAPermutationAndWeighsByItsArea) {
  const auto inputs = numbered_inputs(4);
  int mixed_batches = 0;
  double pasted_share = 0;
  for (int step = 0; step < 400; ++step) {
    const auto mixed = cut_and_mix(inputs, 1, 0.75, training_pass(4, step));
    EXPECT_TRUE(std::get<0>(mixed.partner_labels.sort()).equal(inputs.labels));
    mixed_batches += mixed.own_share < 1 ? 1 : 0;
    pasted_share += 1 - mixed.own_share;
    const auto means = mixed.images.to(at::kDouble).mean({1, 2, 3});
    ASSERT_TRUE(means.allclose(inputs.labels.to(at::kDouble) * mixed.own_share +
                               mixed.partner_labels.to(at::kDouble) * (1 - mixed.own_share)));
    const auto is_pasted = (mixed.images != inputs.images).any(0).any(0);
    ASSERT_TRUE(is_pasted.equal(is_pasted.any(0, true) & is_pasted.any(1, true))) << "not a box";
  }
  EXPECT_NEAR(mixed_batches / 400.0, 0.75, 0.07);
  // A side s is clipped to s - s^2 / 4 on average, and s^2 is uniform: 1/2 - 1/5 + 1/48.
  EXPECT_NEAR(pasted_share / mixed_batches, 0.3208, 0.035);
  EXPECT_EQ(cut_and_mix(inputs, 0, 1, training_pass(4)).own_share, 1);
}

TEST(CutMix, LossWeighsBothLabels) {
  const auto inputs = random_inputs(6);
  const auto pass = training_pass(6);
  const auto mixed = cut_and_mix(inputs, 1, 1, pass);
  ASSERT_LT(mixed.own_share, 1);
  const auto cam = tiny("cam");
  const double own = number(cam.method->loss({mixed.images, inputs.labels}, pass));
  const double partner = number(cam.method->loss({mixed.images, mixed.partner_labels}, pass));
  ASSERT_NE(own, partner);
  EXPECT_NEAR(number(tiny("cutmix").method->loss(inputs, pass)), std::lerp(partner, own, mixed.own_share), 1e-12);
}

TEST(Spg, FewHighPixelsFallBackToTheMaximumAndBackgroundOverrides) {
  const auto maps = at::full({2, 1, 10, 10}, 0.2, at::kDouble);
  maps[0][0].narrow(0, 0, 3).fill_(0.8);
  maps[0][0][3].fill_(0.65);
  maps[1][0][0].fill_(0.4);
  maps[1][0][1].fill_(0.29);
  const auto seeds = mark_seeds(maps, 0.7, 0.1);
  EXPECT_TRUE(seeds.is_foreground.sum({1, 2, 3}).equal(at::tensor({30L, 20L})));
  EXPECT_TRUE(seeds.is_marked.equal(seeds.is_foreground));
  const auto overridden = mark_seeds(maps, 0.7, 0.3);
  EXPECT_TRUE(overridden.is_foreground.sum({1, 2, 3}).equal(at::tensor({30L, 10L})));
  EXPECT_TRUE(overridden.is_marked.sum({1, 2, 3}).equal(at::tensor({90L, 100L})));
}

TEST(Losses, AConstantMapAndNoMarkedPixelGiveZero) {
  const auto maps = at::full({1, 1, 4, 4}, 3.0);
  EXPECT_EQ(number(min_max(maps).abs().sum()), 0);
  EXPECT_EQ(number(pixel_cross_entropy(maps, maps > 0, maps < 0, training_pass(1))), 0);
}

TEST(Methods, DegenerateBatchesGiveFiniteLossesAndGradientsInBothPrecisions) {
  const Settings no_seeds{{"spg_threshold_1l", "0"}, {"spg_threshold_2l", "0"}, {"spg_threshold_3l", "0"}};
  for (const auto& method : methods()) {
    for (const auto type : {at::kFloat, at::kBFloat16}) {
      auto inputs = random_inputs(1);
      inputs.images = at::zeros_like(inputs.images, type);
      inputs.truth.fill_(255);
      const auto model = tiny(method.name, no_seeds, at::kFloat);
      const auto loss = model.method->loss(inputs, training_pass(1));
      EXPECT_TRUE(std::isfinite(number(loss))) << method.name;
      if (method.is_fitted) {
        EXPECT_TRUE(model.method->predict(inputs).maps.isfinite().all().item<bool>()) << method.name;
        continue;
      }
      loss.backward();
      for (const auto& weight : model.weights) {
        if (weight.role != Role::buffer) {
          EXPECT_TRUE(std::isfinite(number(weight.value.grad().sum()))) << method.name << " " << weight.name;
        }
      }
    }
  }
}

TEST(Methods, TheManualsExampleIsTheCompiledOneAndWorks) {
  methods().push_back(smoothing_method());
  const auto inputs = random_inputs(4);
  const auto loss = [&](const Model& model) { return number(model.method->loss(inputs, training_pass(4))); };
  EXPECT_NEAR(loss(tiny("smoothing", {{"smoothing_share", "0"}})), loss(tiny("cam")), 1e-12);
  EXPECT_GT(std::abs(loss(tiny("smoothing")) - loss(tiny("cam"))), 1e-6);
  methods().pop_back();
  EXPECT_THAT(read_file(source_folder() / "CONTRIBUTING.md"),
              HasSubstr(read_file(source_folder() / "examples/label_smoothing.cpp")));
}

}  // namespace wsol::test
