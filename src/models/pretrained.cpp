// Published weights come under several libraries' names, and with files that say how they must be used.
#include <ATen/ATen.h>

#include <regex>

#include "wsol/core/error.hpp"
#include "wsol/core/json.hpp"
#include "wsol/models/weights.hpp"

namespace wsol {
namespace {

/// Transformers' name for a tensor as timm's. Queries, keys and values are still apart.
std::string timm_name(std::string name) {
  using Rule = std::pair<std::regex, const char*>;
  const auto rule = [](const char* pattern, const char* replacement) { return Rule(std::regex(pattern), replacement); };
  static const std::vector rules{
      rule(R"(^(vit|deit|dinov2|resnet)\.)", ""),
      rule(R"(^embeddings\.patch_embeddings\.projection)", "patch_embed.proj"),
      rule(R"(^embeddings\.position_embeddings)", "pos_embed"),
      rule(R"(^embeddings\.)", ""),
      rule(R"(^encoder\.layer\.)", "blocks."),
      rule(R"(layernorm_before)", "norm1"),
      rule(R"(layernorm_after)", "norm2"),
      rule(R"(^layernorm\.)", "norm."),
      rule(R"(attention\.attention\.)", "attn."),
      rule(R"(attention\.output\.dense)", "attn.proj"),
      rule(R"(intermediate\.dense)", "mlp.fc1"),
      rule(R"(output\.dense)", "mlp.fc2"),
      rule(R"(layer_scale(\d)\.lambda1)", "ls$1.gamma"),
      rule(R"(^classifier\.(weight|bias)$)", "head.$1"),
      rule(R"(^classifier\.1\.)", "fc."),
      rule(R"(^embedder\.embedder\.convolution)", "conv1"),
      rule(R"(^embedder\.embedder\.normalization)", "bn1"),
      rule(R"(shortcut\.convolution)", "downsample.0"),
      rule(R"(shortcut\.normalization)", "downsample.1"),
  };
  for (const auto& [pattern, replacement] : rules) name = std::regex_replace(name, pattern, replacement);

  // In a ResNet, Transformers counts from 0 where timm counts from 1.
  static const std::regex stage(R"(encoder\.stages\.(\d)\.layers\.(.*))");
  static const std::regex unit(R"((.*)layer\.(\d)\.(convolution|normalization)(.*))");
  std::smatch parts;
  if (std::regex_match(name, parts, stage)) name = fmt::format("layer{}.{}", std::stoi(parts[1]) + 1, parts[2].str());
  if (std::regex_match(name, parts, unit)) {
    name = fmt::format("{}{}{}{}", parts[1].str(), parts[3] == "convolution" ? "conv" : "bn", std::stoi(parts[2]) + 1,
                       parts[4].str());
  }
  return name;
}

void stack_queries_keys_and_values(Safetensors& file) {
  for (int block = 0; file.tensors.contains(fmt::format("blocks.{}.attn.query.weight", block)); ++block) {
    for (const char* kind : {"weight", "bias"}) {
      const auto name_of = [&](const char* part) { return fmt::format("blocks.{}.attn.{}.{}", block, part, kind); };
      const auto bytes = std::make_shared<std::string>();
      StoredTensor stacked;
      for (const char* part : {"query", "key", "value"}) {
        const auto found = file.tensors.extract(name_of(part));
        const bool is_like_the_others =
            found && !found.mapped().shape.empty() &&
            (bytes->empty() || (found.mapped().dtype == stacked.dtype && found.mapped().shape == stacked.shape));
        if (!is_like_the_others)
          throw InputError("{} has no {} that fits the others of its block", file.origin, name_of(part));
        stacked = found.mapped();
        *bytes += stacked.bytes;
      }
      stacked.shape.front() *= 3;
      stacked.bytes = *bytes;
      file.tensors[name_of("qkv")] = stacked;
      file.owners.push_back(bytes);
    }
  }
}

Safetensors in_timm_names(const Safetensors& file) {
  constexpr std::size_t longest_name = 256;  // std::regex recurses for each character.
  auto renamed = file;
  renamed.tensors.clear();
  for (const auto& [name, tensor] : file.tensors)
    renamed.tensors[name.size() > longest_name ? name : timm_name(name)] = tensor;
  stack_queries_keys_and_values(renamed);
  return renamed;
}

/// The members of a model's config.json and preprocessor_config.json, and of timm's `pretrained_cfg`, as one object.
nlohmann::json configuration_of(const Safetensors& file) {
  auto merged = nlohmann::json::object();
  for (const char* name : {"config.json", "preprocessor_config.json"}) {
    if (!file.metadata.contains(name)) continue;
    const auto part = parse_json(file.metadata.at(name), fmt::format("the {} of {}", name, file.origin));
    if (part.is_object()) merged.update(part);
  }
  if (const auto timm = merged.value("pretrained_cfg", nlohmann::json()); timm.is_object()) merged.update(timm);
  return merged;
}

/// These change what a network computes and leave the shapes of its tensors alone.
void refuse_other_variants(const nlohmann::json& configuration, const std::string& origin) {
  const auto require = [&](const char* key, const nlohmann::json& supported) {
    if (configuration.contains(key) && configuration[key] != supported) {
      throw InputError("{} has {} = {}, and only {} is supported", origin, key, configuration[key].dump(),
                       supported.dump());
    }
  };
  const bool is_transformer = configuration.contains("hidden_size");
  require("hidden_act", is_transformer ? "gelu" : "relu");
  require("downsample_in_bottleneck", false);
  if (configuration.value("first_conv", "") == "patch_embed.proj") require("global_pool", "token");
  if (is_transformer) require("num_attention_heads", configuration.at("hidden_size").get<int>() / 64);
}

/// The values that the configuration gives to a transformer's buffers.
std::map<std::string, at::Tensor> stated_buffers(const nlohmann::json& configuration) {
  std::map<std::string, at::Tensor> stated;
  for (const auto& [key, buffer] : {std::pair{"mean", "input_mean"},
                                    {"image_mean", "input_mean"},
                                    {"std", "input_deviation"},
                                    {"image_std", "input_deviation"}}) {
    if (configuration.contains(key)) stated[buffer] = at::tensor(configuration[key].get<std::vector<double>>());
  }
  constexpr double timm_epsilon = 1e-6;
  if (configuration.contains("layer_norm_eps") || configuration.contains("pretrained_cfg")) {
    stated["norm_epsilon"] = at::scalar_tensor(configuration.value("layer_norm_eps", timm_epsilon), at::kDouble);
  }
  return stated;
}

}  // namespace

void load_pretrained(const Weights& weights, const Safetensors& file) {
  auto published = in_timm_names(file);
  std::map<std::string, at::Tensor> stated;
  try {
    const auto configuration = configuration_of(file);
    refuse_other_variants(configuration, file.origin);
    stated = stated_buffers(configuration);
  } catch (const nlohmann::json::exception& fault) {
    throw InputError("the configuration of {} is not as timm or Transformers write it: {}", file.origin, fault.what());
  }

  Weights wanted;
  for (const auto& weight : weights) {
    const auto& name = weight.pretrained_name;
    if (name.empty()) continue;
    wanted.push_back({.name = name, .value = weight.value});
    const bool is_configured = name == "input_mean" || name == "input_deviation" || name == "norm_epsilon";
    if (is_configured && !published.tensors.contains(name)) {
      store_weights({{.name = name, .value = stated.contains(name) ? stated.at(name) : weight.value}}, published);
    }
  }
  // Classifiers, what only pretraining used, and the end of Inception v3 that the benchmark cuts off.
  load_weights(wanted, published, "",
               {"fc.", "classifier.", "pre_logits.", "head.", "pooler.", "mask_token", "AuxLogits.", "Mixed_7"});
}

}  // namespace wsol
