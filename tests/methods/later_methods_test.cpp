// What the stored cases cannot show of transformers and later methods.
#include "support/networks.hpp"
#include "wsol/models/transformer.hpp"
#include "wsol/train/learner.hpp"

namespace wsol::test {
namespace {

const at::Tensor& tensor_named(const Weights& weights, const std::string& name) {
  return weights.at(std::ranges::find(weights, name, &Weight::name) - weights.begin()).value;
}

/// The trunk of `model` as Transformers would save it.
Safetensors as_transformers_saves(const Model& model) {
  Weights saved;
  const auto save = [&](const std::string& name, const at::Tensor& value) {
    saved.push_back({.name = "vit." + name, .value = value});
  };
  const auto own = [&](const std::string& name) { return tensor_named(model.weights, name); };
  save("embeddings.cls_token", own("cls_token"));
  save("embeddings.position_embeddings", own("pos_embed"));
  for (const std::string kind : {".weight", ".bias"}) {
    save("embeddings.patch_embeddings.projection" + kind, own("patch_embed.proj" + kind));
    save("layernorm" + kind, own("norm" + kind));
    for (int block = 0; block < 4; ++block) {
      const auto theirs = [&](const std::string& part) {
        return fmt::format("encoder.layer.{}.{}{}", block, part, kind);
      };
      const auto ours = [&](const char* part) { return own(fmt::format("blocks.{}.{}{}", block, part, kind)); };
      for (const auto& [their_part, our_part] : {std::pair{"layernorm_before", "norm1"},
                                                 {"layernorm_after", "norm2"},
                                                 {"attention.output.dense", "attn.proj"},
                                                 {"intermediate.dense", "mlp.fc1"},
                                                 {"output.dense", "mlp.fc2"}}) {
        save(theirs(their_part), ours(our_part));
      }
      const auto thirds = ours("attn.qkv").chunk(3);
      save(theirs("attention.attention.query"), thirds[0]);
      save(theirs("attention.attention.key"), thirds[1]);
      save(theirs("attention.attention.value"), thirds[2]);
    }
  }
  Safetensors file{.origin = "published"};
  store_weights(saved, file);
  return file;
}

Model tiny_transformer(std::uint64_t seed, const Settings& more = {}) {
  return {model_config(overlay(more, {{"architecture", "tiny_vit"}})), {3}, seed, doubles()};
}

}  // namespace

TEST(Pretrained, TransformersNamesAndConfigurationAreTaken) {
  const auto source = tiny_transformer(1);
  auto file = as_transformers_saves(source);
  file.metadata = {{"config.json", R"({"layer_norm_eps": 0.25})"},
                   {"preprocessor_config.json", R"({"image_mean": [0.5, 0.25, 0], "image_std": [1, 2, 4]})"}};
  const auto model = tiny_transformer(2);
  const auto inputs = random_inputs(1);
  model.method->predict(inputs);  // So that the first epsilon has been read.
  load_pretrained(model.weights, file);
  EXPECT_TRUE(tensor_named(model.weights, "blocks.3.attn.qkv.weight")
                  .equal(tensor_named(source.weights, "blocks.3.attn.qkv.weight")));
  EXPECT_EQ(number(tensor_named(model.weights, "input_mean")[1]), 0.25);
  EXPECT_EQ(number(tensor_named(model.weights, "input_deviation")[2]), 4);
  EXPECT_EQ(number(tensor_named(model.weights, "norm_epsilon")), 0.25);

  // A checkpoint carries all three.
  Safetensors checkpoint;
  store_weights(model.weights, checkpoint);
  const auto reloaded = tiny_transformer(3);
  load_weights(reloaded.weights, checkpoint);
  EXPECT_TRUE(reloaded.method->predict(inputs).logits.equal(model.method->predict(inputs).logits));
}

TEST(Pretrained, VariantsWithTheSameShapesAreRefused) {
  auto file = as_transformers_saves(tiny_transformer(1));
  const auto refusal = [&](const char* configuration) {
    file.metadata["config.json"] = configuration;
    return input_error([&] { load_pretrained(tiny_transformer(2).weights, file); });
  };
  EXPECT_THAT(refusal(R"({"hidden_size": 64, "hidden_act": "quick_gelu"})"), HasSubstr("hidden_act"));
  EXPECT_THAT(refusal(R"({"hidden_size": 128, "num_attention_heads": 4})"), HasSubstr("num_attention_heads"));
  EXPECT_THAT(refusal(R"({"downsample_in_bottleneck": true})"), HasSubstr("downsample_in_bottleneck"));
  EXPECT_THAT(refusal(R"({"image_mean": "grey"})"), HasSubstr("the configuration of published"));
  file.tensors.erase("vit.encoder.layer.2.attention.attention.key.bias");
  EXPECT_THAT(refusal("{}"), HasSubstr("blocks.2.attn.key.bias"));
}

TEST(StochasticDepth, SkipsTheLastBlocksBranchesAtItsRateAndOnlyInTraining) {
  Weights weights;
  const Transformer trunk({&weights, doubles()}, {.width = 4, .heads = 1, .depth = 2}, 0.25);
  for (const auto& weight : weights) {
    if (weight.role != Role::buffer) weight.value.detach().fill_(weight.name == "blocks.1.mlp.fc2.bias" ? 1 : 0);
  }
  const Tokens zeros{at::zeros({2000, 2, 4}, doubles()), 1, 1, at::kDouble};
  const auto output = trunk.run_blocks(zeros, training_pass(2000)).values;
  EXPECT_NEAR(number((output == 0).sum()) / output.numel(), 0.25, 0.03);
  EXPECT_DOUBLE_EQ(number(output.max()), 1 / 0.75);
  EXPECT_TRUE((trunk.run_blocks(zeros, {}).values == 1).all().item<bool>());
}

TEST(FrozenBackbone, KeepsItsWeightsAndStatisticsAndBuildsNoGraph) {
  for (const char* architecture : {"tiny", "tiny_vit"}) {
    TrainConfig config;
    config.model = model_config({{"architecture", architecture}, {"freeze_backbone", "TRUE"}});
    Learner learner(config, {3}, doubles(), {});
    const Model initial(config.model, {3}, 0, doubles());
    learner.step(random_inputs(4), share_of(4, 0, 1), 0, 1);
    for (const auto& weight : learner.model.weights) {
      EXPECT_EQ(weight.value.equal(tensor_named(initial.weights, weight.name)), !weight.pretrained_name.empty())
          << weight.name;
    }
    Weights weights;
    const MethodSetup setup(config.model, {3}, {&weights, doubles()});
    EXPECT_FALSE(
        setup.backbone(Attachment::classifier).features(random_inputs(1).images, training_pass(1)).requires_grad());
  }
}

TEST(Bas, ItsSecondLookLeavesTheRunningStatisticsAlone) {
  const auto statistics_after_a_step_of = [](const char* method) {
    const Model model(model_config({{"architecture", "tiny"}, {"wsol_method", method}}), {3}, 0, doubles());
    model.method->loss(random_inputs(4), training_pass(4));
    return tensor_named(model.weights, "block4.bn.running_var");
  };
  EXPECT_TRUE(statistics_after_a_step_of("bas").equal(statistics_after_a_step_of("cam")));
}

TEST(AdamW, FollowsItsFormulaWithEachParametersRateAndDecay) {
  Weights weights;
  for (const auto& [name, shape] : {std::pair<const char*, std::vector<std::int64_t>>{"fc.weight", {1, 1}},
                                    {"fc.bias", {1}},
                                    {"cls_token", {1, 1, 1}}}) {
    weights.push_back({.name = name, .role = Role::features, .value = at::ones(shape, doubles()).requires_grad_()});
  }
  Optimiser optimiser(
      weights,
      {.weight_decay = 0.5, .name = "adamw", .lr_bias_ratio = 2, .weight_decay_exemption = "vectors_and_tokens"});
  for (int step = 0; step < 2; ++step) {
    for (const auto& weight : weights) weight.value.mutable_grad() = at::full_like(weight.value, step == 0 ? 1.0 : 3.0);
    optimiser.step(0.1, step);
  }
  const double second_move = (0.09 + 0.3) / (1 - 0.81) / std::sqrt((0.000999 + 0.009) / (1 - 0.998001));
  EXPECT_NEAR(number(weights[0].value), ((0.95 - 0.1) * 0.95) - (0.1 * second_move), 1e-7);
  EXPECT_NEAR(number(weights[1].value), 1 - (0.2 * (1 + second_move)), 1e-7);
  EXPECT_NEAR(number(weights[2].value), 1 - (0.1 * (1 + second_move)), 1e-7);
}

}  // namespace wsol::test
