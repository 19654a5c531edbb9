#include "support/networks.hpp"

namespace wsol::test {

TEST(FrozenFeatures, StandInForTheImagesToTheBitAndHoldNothingThatIsTrained) {
  for (const auto& info : methods()) {
    for (const std::string architecture : {"tiny", "tiny_vit", "resnet18", "vgg16", "inception_v3"}) {
      if (!info.can_share_trunk || !find_architecture(architecture).has(info.needs)) continue;
      SCOPED_TRACE(info.name + " " + architecture);
      const auto config =
          model_config({{"wsol_method", info.name}, {"architecture", architecture}, {"freeze_backbone", "TRUE"}});
      const Model model(config, {3}, 0, doubles());
      const auto& method = *model.method;
      const auto inputs = random_inputs(2);
      auto blind = inputs;
      blind.images = at::zeros_like(inputs.images);

      blind.features = method.frozen_features(inputs.images, /*is_training=*/true);
      EXPECT_FALSE(blind.features.requires_grad());
      const auto untouched = blind.features.clone();
      EXPECT_EQ(number(method.loss(blind, training_pass(2))), number(method.loss(inputs, training_pass(2))));
      EXPECT_TRUE(blind.features.equal(untouched));

      blind.features = method.frozen_features(inputs.images, /*is_training=*/false);
      const auto found = method.predict(blind);
      const auto expected = method.predict(inputs);
      EXPECT_TRUE(found.maps.equal(expected.maps) && found.logits.equal(expected.logits));
    }
  }
}

}  // namespace wsol::test
