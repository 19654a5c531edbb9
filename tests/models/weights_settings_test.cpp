#include <regex>

#include "support/networks.hpp"
#include "wsol/models/published.hpp"

namespace wsol::test {
namespace {

/// A folder of weights as timm saves one, and a network to load it into.
class WeightsFolder {
 public:
  explicit WeightsFolder(const std::string& architecture, const Classes& classes = {3})
      : model(model_config({{"architecture", architecture}}), classes, 1, at::kDouble) {
    for (const auto& weight : model.weights) {
      const auto& name = weight.pretrained_name;
      if (name.empty() || name.starts_with("input_") || name == "norm_epsilon") continue;
      store_weights({{.name = name, .value = weight.value.detach().to(at::kHalf)}}, tensors);
    }
    write_safetensors(folder / "model.safetensors", tensors);
  }

  void load(const std::string& config, const std::string& preprocessor = "{}") {
    write_file(folder / "config.json", config);
    write_file(folder / "preprocessor_config.json", preprocessor);
    load_pretrained(model.weights, read_published_weights(folder.path(), {}));
  }
  std::string refusal(const std::string& config, const std::string& preprocessor = "{}") {
    return input_error([&] { load(config, preprocessor); });
  }
  at::Tensor tensor(const std::string& name) const {
    return std::ranges::find(model.weights, name, &Weight::name)->value.detach();
  }

  TemporaryFolder folder;
  Model model;
  Safetensors tensors;
};

TEST(PublishedSettings, TheInputIsPreparedAsTheySay) {
  struct Case {
    const char* preprocessor;
    std::vector<double> mean;
    std::vector<double> deviation;
  };
  WeightsFolder weights("tiny_vit");
  for (const auto& [preprocessor, mean, deviation] : std::vector<Case>{
           {R"({"do_resize": true, "size": 224})", {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}},
           {R"({"do_normalize": false, "image_mean": [0.5, 0.5, 0.5], "image_std": 0.5})", {0, 0, 0}, {1, 1, 1}},
           {R"({"image_mean": 0.5, "image_std": [0.25]})", {0.5, 0.5, 0.5}, {0.25, 0.25, 0.25}},
           {R"({"do_rescale": false, "image_mean": [51, 102, 255], "image_std": 51})", {0.2, 0.4, 1}, {0.2, 0.2, 0.2}},
           {R"({"rescale_factor": 0.00784313725490196, "image_mean": 1, "image_std": 4})", {0.5, 0.5, 0.5}, {2, 2, 2}},
           {R"({"image_processor_type": "ViTImageProcessorFast", "do_pad": null})", {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
           {R"({"data_config": {"mean": [0.1, 0.2, 0.3], "std": [1, 2, 3]}})", {0.1, 0.2, 0.3}, {1, 2, 3}}}) {
    weights.load("{}", preprocessor);
    EXPECT_TRUE(weights.tensor("input_mean").allclose(at::tensor(mean))) << preprocessor;
    EXPECT_TRUE(weights.tensor("input_deviation").allclose(at::tensor(deviation))) << preprocessor;
  }
}

TEST(PublishedSettings, WhatCannotBeHonouredIsRefusedByName) {
  WeightsFolder weights("tiny_vit");
  const auto timm = [](const char* arguments) {
    return fmt::format(R"({{"architecture": "vit_tiny_patch16_224", "model_args": {{{}}}}})", arguments);
  };
  weights.load(timm(R"("embed_dim": 32, "depth": 4, "num_heads": 2, "drop_path_rate": 0.1)"));
  for (const auto& [config, cause] : std::vector<std::pair<std::string, std::string>>{
           {timm(R"("num_heads": 4)"), "num_heads is 4, and this network has 2"},
           {timm(R"("embed_dim": 32)"), "has 3 attention heads"},
           {timm(R"("num_heads": 2, "act_layer": "silu")"), "act_layer"},
           {timm(R"("num_heads": 2, "global_pool": "avg")"), "global_pool"},
           {timm(R"("num_heads": 2, "norm_layer": "rmsnorm")"), "norm_layer"},
           {R"({"architecture": "vit_base_patch16_gap_224"})", "timm builds otherwise"},
           {R"({"model_type": "vit"})", "has 12 attention heads"},
           {R"({"model_type": "beit", "num_attention_heads": 2})", "model_type"},
           {R"({"num_hidden_layers": 2})", "num_hidden_layers"},
           {R"({"qkv_bias": false})", "qkv_bias"},
           {R"({"layer_norm_eps": -1})", "not a positive number"},
           {R"({"rope_theta": 100})", "rope_theta is 100, and this setting is unknown"},
           {"[]", "not a JSON object"},
           {"", "not JSON"}}) {
    EXPECT_THAT(weights.refusal(config), HasSubstr(cause));
  }
  for (const auto& [preprocessor, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"do_flip_channel_order": true})", "do_flip_channel_order"},
           {R"({"image_processor_type": "MobileViTImageProcessor"})", "MobileViT"},
           {R"({"image_processor_type": "BitImageProcessor"})", "add both"},
           {R"({"do_rescale": false})", "add both"},
           {R"({"do_normalize": "no"})", "neither true nor false"},
           {R"({"image_mean": [1, 2], "image_std": 1})", "not one number or three"},
           {R"({"image_mean": 0, "image_std": 0})", "deviation is [0, 0, 0]"}}) {
    EXPECT_THAT(weights.refusal("{}", preprocessor), HasSubstr(cause));
  }
  EXPECT_THAT(weights.refusal(R"({"mean": 0.5, "std": 1})", R"({"image_mean": 0.4})"),
              HasSubstr("but config.json: mean"));
}

TEST(PublishedSettings, AreReadForConvolutionalBackbonesToo) {
  WeightsFolder weights("resnet18", {1000, true});
  weights.load(R"({"architecture": "resnet18", "depths": [2, 2, 2, 2], "id2label": {"0": "tench", "1": "goldfish"},
                   "pretrained_cfg": {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}})");
  EXPECT_THAT(weights.refusal(R"({"pretrained_cfg": {"mean": 0.5, "std": 0.5}})"), HasSubstr("only ImageNet's"));
  EXPECT_THAT(weights.refusal("{}", R"({"do_normalize": false})"), HasSubstr("only ImageNet's"));
  EXPECT_THAT(weights.refusal(R"({"architecture": "resnetblur18"})"), HasSubstr("resnetblur18"));
  EXPECT_THAT(weights.refusal(R"({"model_args": {"act_layer": "silu"}})"), HasSubstr("act_layer"));
  EXPECT_THAT(weights.refusal(R"({"id2label": {"0": "abacus", "1": "tench"}})"), HasSubstr("classes are ImageNet's"));
}

TEST(PublishedWeights, LoadFromShardsUnderTheNamesOfTransformers5) {
  WeightsFolder weights("tiny_vit");
  std::array<Safetensors, 2> shards;
  Weights expected;
  for (const auto& [name, stored] : weights.tensors.tensors) {
    const auto value = weights.tensor(name).to(at::kHalf);
    expected.push_back({.name = name, .value = value});
    weights.tensor(name).fill_(7);
    auto theirs = name;
    for (const auto& [old_part, new_part] : {std::pair{"blocks", "layers"},
                                             {"norm1", "layernorm_before"},
                                             {"norm2", "layernorm_after"},
                                             {"attn.proj", "attention.o_proj"}}) {
      theirs = std::regex_replace(theirs, std::regex(old_part), new_part);
    }
    const bool is_stacked = name.find("qkv") != std::string::npos;
    for (int part = 0; part < (is_stacked ? 3 : 1); ++part) {
      const auto own =
          std::regex_replace(theirs, std::regex("attn.qkv"), fmt::format("attention.{}_proj", "qkv"[part]));
      store_weights({{.name = "vit." + own, .value = is_stacked ? value.chunk(3)[part] : value}}, shards.at(part % 2));
    }
  }
  fs::remove(weights.folder / "model.safetensors");
  write_file(weights.folder / "model.safetensors.index.json",
             R"({"weight_map": {"a": "0.safetensors", "b": "1.safetensors"}})");
  write_safetensors(weights.folder / "0.safetensors", shards[0]);
  write_safetensors(weights.folder / "1.safetensors", shards[1]);
  weights.load(R"({"model_type": "vit", "num_attention_heads": 2})");
  for (const auto& weight : expected)
    EXPECT_TRUE(weights.tensor(weight.name).equal(weight.value.to(at::kDouble))) << weight.name;
  EXPECT_EQ(number(weights.tensor("norm_epsilon")), 1e-12);
  write_safetensors(weights.folder / "1.safetensors", shards[0]);
  EXPECT_THAT(weights.refusal("{}"), HasSubstr("and so does another shard"));
}

TEST(PublishedWeights, MocosSmallVitDoesNotPassForDeit) {
  WeightsFolder weights("deit_small");
  auto& file = weights.tensors;
  const auto load = [&] { load_pretrained(weights.model.weights, file); };
  file.metadata["model_args"] = R"({"num_heads": 12})";
  EXPECT_THAT(input_error(load), HasSubstr("num_heads is 12, and this network has 6"));

  const auto places = at::arange(196, at::kFloat).unsqueeze(1);
  const auto rates = at::pow(1e4, -at::arange(96, at::kFloat) / 96);
  const auto across = (places / 14).floor() * rates;
  const auto down = places.remainder(14) * rates;
  const auto patches = at::cat({across.sin(), across.cos(), down.sin(), down.cos()}, 1);
  store_weights({{.name = "pos_embed", .value = at::cat({at::zeros({1, 384}), patches}).unsqueeze(0)}}, file);
  file.metadata.clear();
  EXPECT_THAT(input_error(load), HasSubstr("MoCo v3"));
  file.metadata["model_args"] = R"({"num_heads": 6})";
  EXPECT_NO_THROW(load());
}

}  // namespace
}  // namespace wsol::test
