#include "support/networks.hpp"
#include "wsol/models/batch_norm.hpp"

namespace wsol::test {

TEST(Dropout, DropsHalfInTrainingAndFollowsTheSample) {
  const auto layer = dropout("a");
  const auto ones = at::ones({4, 50, 7, 7}, doubles());
  EXPECT_TRUE(layer(ones, {}).equal(ones));
  const auto whole = layer(ones, training_pass(4));
  EXPECT_NEAR(number((whole == 0).sum()) / 9800, 0.5, 0.02);
  EXPECT_TRUE(((whole == 0) | (whole == 2)).all().item<bool>());

  auto later_rank = training_pass(4);
  later_rank.first_position = 3;
  EXPECT_TRUE(layer(ones.narrow(0, 0, 1), later_rank).equal(whole.narrow(0, 3, 1)));
  EXPECT_EQ(layer(ones.narrow(0, 0, 0), later_rank).size(0), 0);
  EXPECT_FALSE(whole[0].equal(whole[1]));
  EXPECT_FALSE(layer(ones, training_pass(4, 1)).equal(whole));
  EXPECT_FALSE(dropout("b")(ones, training_pass(4)).equal(whole));
}

TEST(Dropout, SitsAroundInceptionsTwoNewConvolutionsExceptWithAttention) {
  const auto images = random_inputs(2).images;
  for (const auto attachment : {Attachment::classifier, Attachment::side_outputs, Attachment::attention_layers}) {
    Weights weights;
    auto backbone = make_backbone("inception_v3", {&weights, doubles()}, {attachment});
    at::Tensor trunk;
    backbone.insert(Tap::attention_2, [&](const at::Tensor& input, const Pass&) { return trunk = input; });
    const auto pass = training_pass(2);
    const auto features = backbone.features(images, pass);

    const auto drop = [&](const char* name, const at::Tensor& input) {
      return attachment == Attachment::attention_layers ? input : dropout(name)(input, pass);
    };
    const auto convolve = [&](std::size_t from_end, const at::Tensor& input) {
      return at::conv2d(input, weights.end()[-from_end].value, weights.end()[1 - from_end].value, 1, 1).relu();
    };
    EXPECT_TRUE(
        features.allclose(drop("SPG_A4", convolve(2, drop("SPG_A3_2b", convolve(4, drop("SPG_A3_1b", trunk)))))));
  }
}

TEST(AveragePool, CountsItsPaddingForwardsAndBackwards) {
  const auto exact = at::randn({2, 8, 5, 5}, at::kDouble).requires_grad_();
  const auto input = exact.detach().to(doubles()).contiguous(at::MemoryFormat::ChannelsLast).requires_grad_();
  const auto expected = at::avg_pool2d(exact, 3, 1, 1);
  const auto output = average_pool()(input, {});
  EXPECT_TRUE(output.is_contiguous(at::MemoryFormat::ChannelsLast));
  EXPECT_TRUE(output.cpu().allclose(expected));
  expected.square().sum().backward();
  output.square().sum().backward();
  EXPECT_TRUE(input.grad().cpu().allclose(exact.grad()));
}

TEST(BatchNorm, EachGroupIsABatchOfItsOwnAndTheFirstFeedsTheRunningStatistics) {
  const auto fresh_state = [] {
    return BatchNormState{at::ones({3}, doubles()), at::zeros({3}, doubles()), at::zeros({3}, doubles()),
                          at::ones({3}, doubles()), 1e-5};
  };
  const auto images = random_inputs(5).images;
  auto pass = training_pass(5);
  pass.norm_group_size = 2;
  const auto state = fresh_state();
  const auto outputs = batch_norm(images, state, pass).split(2);
  for (int group = 0; group < 3; ++group) {
    const auto alone = fresh_state();
    const auto samples = images.split(2)[group];
    EXPECT_TRUE(outputs[group].allclose(batch_norm(samples, alone, training_pass(samples.size(0)))));
    EXPECT_EQ(state.running_variance.allclose(alone.running_variance), group == 0);
  }
}

TEST(InitialWeights, HaveTheBenchmarksSpread) {
  const auto deviation = [](const char* architecture, const char* method, const std::string& name) {
    const Model model(model_config({{"architecture", architecture}, {"wsol_method", method}}), {200}, 0, at::kFloat);
    return number(std::ranges::find(model.weights, name, &Weight::name)->value.std());
  };
  EXPECT_NEAR(deviation("vgg16", "cam", "conv6.weight") / std::sqrt(2.0 / (1024 * 9)), 1, 0.01);
  EXPECT_NEAR(deviation("vgg16", "acol", "classifier_A.0.weight") / std::sqrt(2.0 / (1536 * 9)), 1, 0.01);
  EXPECT_NEAR(deviation("resnet50", "acol", "classifier_B.4.weight") / std::sqrt(2.0 / 200), 1, 0.01);
  EXPECT_NEAR(deviation("resnet50", "spg", "SPG_A4.weight") / std::sqrt(2.0 / 2248), 1, 0.01);
  EXPECT_NEAR(deviation("resnet50", "cam", "fc.weight"), 0.01, 1e-4);
}

}  // namespace wsol::test
