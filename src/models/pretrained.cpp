// Published weights come under several libraries' names, and with files that say how they must be used.
#include <ATen/ATen.h>

#include <algorithm>
#include <regex>

#include "published_settings.hpp"
#include "vit.hpp"
#include "wsol/core/error.hpp"
#include "wsol/models/weights.hpp"

namespace wsol {
namespace {

/// Transformers' name for a tensor as timm's. Queries, keys and values are still apart.
std::string timm_name(std::string name) {
  using Rule = std::pair<std::regex, const char*>;
  const auto rule = [](const char* pattern, const char* replacement) { return Rule(std::regex(pattern), replacement); };
  static const std::vector rules{
      rule(R"(^(vit|deit|dinov2|resnet|timm_model)\.)", ""),
      rule(R"(^embeddings\.patch_embeddings\.projection)", "patch_embed.proj"),
      rule(R"(^embeddings\.position_embeddings)", "pos_embed"),
      rule(R"(^embeddings\.)", ""),
      rule(R"(^(encoder\.layer|layers)\.)", "blocks."),
      rule(R"(layernorm_before)", "norm1"),
      rule(R"(layernorm_after)", "norm2"),
      rule(R"(^layernorm\.)", "norm."),
      rule(R"(attention\.attention\.)", "attn."),
      rule(R"(attention\.q_proj)", "attn.query"),
      rule(R"(attention\.k_proj)", "attn.key"),
      rule(R"(attention\.v_proj)", "attn.value"),
      rule(R"(attention\.(output\.dense|o_proj))", "attn.proj"),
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
  for (const auto& [name, tensor] : file.tensors) {
    const auto [entry, is_new] = renamed.tensors.emplace(name.size() > longest_name ? name : timm_name(name), tensor);
    if (!is_new) throw InputError("{} holds {} twice, once as {}", file.origin, entry->first, name);
  }
  stack_queries_keys_and_values(renamed);
  return renamed;
}

/// Null if the network has no such tensor.
const at::Tensor* find_pretrained(const Weights& weights, const std::string& name) {
  const auto found = std::ranges::find(weights, name, &Weight::pretrained_name);
  return found == weights.end() ? nullptr : &found->value;
}

NetworkForm form_of(const Weights& weights) {
  const auto count_blocks = [&](const std::string& stage, const char* tensor) {
    std::int64_t count = 0;
    while (find_pretrained(weights, fmt::format("{}.{}.{}", stage, count, tensor)) != nullptr) ++count;
    return count;
  };
  NetworkForm form;
  form.keeps_classifier =
      find_pretrained(weights, "head.weight") != nullptr || find_pretrained(weights, "fc.weight") != nullptr;
  if (const auto* embedding = find_pretrained(weights, "patch_embed.proj.weight")) {
    form.is_transformer = true;
    form.width = embedding->size(0);
    form.heads = attention_heads(form.width);
    form.depth = count_blocks("blocks", "norm1.weight");
    form.patch_size = embedding->size(2);
  } else {
    for (const char* stage : {"layer1", "layer2", "layer3", "layer4"})
      form.stage_depths.push_back(count_blocks(stage, "conv1.weight"));
  }
  return form;
}

/// MoCo v3's ViT-S has the tensors of any other, but 12 heads. What gives it away is that its positions are not learnt:
/// the class token's is zero, and the first patch's are the sines and cosines of zero.
bool may_be_mocos_small_vit(const at::Tensor& positions) {
  constexpr std::int64_t width = 384;
  if (positions.size(2) != width) return false;
  const auto waves = at::arange(4).remainder(2).repeat_interleave(width / 4);
  const auto first_two = positions.detach()[0].narrow(0, 0, 2).cpu();
  return (first_two[0] == 0).all().item<bool>() && (first_two[1] == waves).all().item<bool>();
}

}  // namespace

void load_pretrained(const Weights& weights, const Safetensors& file) {
  const auto form = form_of(weights);
  const auto published = in_timm_names(file);
  Weights wanted;
  for (const auto& weight : weights) {
    const auto& name = weight.pretrained_name;
    const bool is_setting = name == "input_mean" || name == "input_deviation" || name == "norm_epsilon";
    // Of the files that serve here, only this program's checkpoints hold those as tensors.
    if (name.empty() || (is_setting && !published.tensors.contains(name))) continue;
    wanted.push_back({.name = name, .value = weight.value});
  }
  // Classifiers, what only pretraining used, and the end of Inception v3 that the benchmark cuts off.
  std::vector<std::string> unused{"fc.",         "classifier.",      "head.",    "pooler.",    "mask_token",
                                  "prototypes.", "projection_head.", "decoder_", "AuxLogits.", "Mixed_7"};
  if (!form.keeps_classifier) unused.emplace_back("pre_logits.");
  load_weights(wanted, published, "", unused);

  const auto stated = read_settings(file, form);
  if (!form.is_transformer) return;
  if (!stated.states_heads && may_be_mocos_small_vit(*find_pretrained(weights, "pos_embed"))) {
    throw InputError(
        "{0} has the fixed positions of MoCo v3's ViT-S, which has 12 attention heads, and this network has {1}. If "
        "these "
        "weights do have {1}, convert them with convert_checkpoint.py --pretrained --num_heads {1}",
        file.origin, form.heads);
  }
  const auto buffer = [&](const char* name) { return find_pretrained(weights, name)->detach(); };
  if (stated.input_mean) buffer("input_mean").copy_(at::tensor(at::ArrayRef(*stated.input_mean)));
  if (stated.input_deviation) buffer("input_deviation").copy_(at::tensor(at::ArrayRef(*stated.input_deviation)));
  if (stated.norm_epsilon) buffer("norm_epsilon").fill_(*stated.norm_epsilon);
}

}  // namespace wsol
