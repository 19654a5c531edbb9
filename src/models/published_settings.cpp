// The settings that timm and Transformers save beside weights. Each has a line here, or is refused.
#include "published_settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

using Json = nlohmann::json;
using Channels = StatedSettings::Channels;

constexpr Channels imagenet_mean{0.485, 0.456, 0.406};
constexpr Channels imagenet_deviation{0.229, 0.224, 0.225};
constexpr Channels all_halves{0.5, 0.5, 0.5};

/// These leave what the trunk computes from an image of a given size as it is.
bool has_no_bearing(const std::string& key) {
  static const auto keys = split_words(
      // They describe the weights, or how their library stores and calls them.
      "_name_or_path _commit_hash transformers_version architectures torch_dtype dtype tag license description notes "
      "origin_url paper_name paper_ids url file hf_hub_id hf_hub_filename source custom_load first_conv classifier "
      "num_features label2id label_descriptions finetuning_task problem_type return_dict torchscript use_cache "
      "output_attentions output_hidden_states attn_implementation _attn_implementation_autoset gradient_checkpointing "
      "chunk_size_feed_forward is_encoder_decoder tie_word_embeddings out_features out_indices _out_features "
      "_out_indices stage_names reshape_hidden_states do_pooling processor_class _processor_class "
      "_valid_processor_keys "
      "data_format input_data_format device return_tensors disable_grouping do_convert_rgb "
      // The tensors show them, and have been compared with the network.
      "num_classes num_labels image_size img_size hidden_sizes embedding_size layer_type init_values layerscale_value "
      // They are of parts that are not loaded.
      "pooler_act pooler_output_size encoder_stride use_mask_token "
      // They say how it was trained. A run has its own recipe.
      "initializer_range weight_init fix_init zero_init_last hidden_dropout_prob attention_probs_dropout_prob "
      "drop_rate "
      "drop_path_rate pos_drop_rate patch_drop_rate proj_drop_rate attn_drop_rate drop_block_rate "
      // They resize and crop. The benchmark's protocol does that, since a map must cover the whole image.
      "do_resize size default_to_square resample do_center_crop crop_size crop_pct test_crop_pct crop_mode input_size "
      "test_input_size min_input_size fixed_input_size interpolation pool_size test_pool_size dynamic_img_size "
      "dynamic_img_pad");
  return std::ranges::count(keys, key) > 0;
}

/// The settings that the network has its own value for, with each way to write that value.
std::map<std::string, std::vector<Json>> fixed_settings(const NetworkForm& network) {
  std::map<std::string, std::vector<Json>> fixed;
  const auto fix = [&](const char* keys, const auto&... values) {
    for (const auto& key : split_words(keys)) fixed[key] = std::vector<Json>{Json(values)...};
  };
  fix("num_channels in_chans", 3);
  fix("do_pad do_flip_channel_order", false);
  fix("label_offset", 0);
  fix("pruned_heads", Json::object());
  if (network.is_transformer) {
    fix("model_type", "vit", "vit_msn", "dinov2", "timm_wrapper");
    fix("hidden_size embed_dim", network.width);
    fix("num_attention_heads num_heads", network.heads);
    fix("num_hidden_layers depth", network.depth);
    fix("patch_size", network.patch_size, std::array{network.patch_size, network.patch_size});
    fix("intermediate_size", 4 * network.width);
    fix("mlp_ratio", 4);
    fix("hidden_act act_layer", "gelu");
    fix("global_pool", "token", "");
    fix("pos_embed", "learn");
    fix("reg_tokens num_register_tokens", 0);
    fix("qkv_bias proj_bias class_token final_norm apply_layernorm", true);
    fix("qk_norm scale_attn_norm scale_mlp_norm no_embed_class pre_norm fc_norm use_swiglu_ffn", false);
  } else {
    fix("model_type", "resnet", "timm_wrapper");
    fix("depths layers", network.stage_depths);
    fix("hidden_act act_layer", "relu");
    fix("global_pool", "avg", "");
    fix("output_stride", 32);
    fix("downsample_in_first_stage downsample_in_bottleneck", false);
  }
  return fixed;
}

std::string shown(const Json& value) { return fmt::format("{:.80}", value.dump(-1, ' ', true)); }

/// Takes the settings one by one, and collects the faults.
class SettingsReader {
 public:
  explicit SettingsReader(const NetworkForm& network) : network_(network) {}

  void add(const std::string& place, const Json& section) {
    if (!section.is_object()) {
      faults.push_back(fmt::format("{} is not a JSON object", place));
      return;
    }
    for (const auto& [key, value] : section.items()) {
      if (value.is_null()) continue;  // Both libraries write this for a setting that was not given.
      if (key == "pretrained_cfg" || key == "model_args" || key == "data_config") {
        add(fmt::format("{} of {}", key, place), value);
      } else {
        settings_.emplace(key, Setting{fmt::format("{}: {:.80} is {}", place, key, shown(value)), value});
      }
    }
  }

  StatedSettings read() {
    StatedSettings stated;
    stated.states_heads = settings_.contains("num_heads") || settings_.contains("num_attention_heads");
    if (const auto name = take("architecture")) read_timm_architecture(*name, stated);
    if (network_.is_transformer) read_transformer(stated);
    read_input(stated);
    for (const char* key : {"id2label", "label_names", "labels"}) check_classes(take(key));
    const auto fixed = fixed_settings(network_);
    for (const auto& [key, setting] : settings_) {
      if (const auto own = fixed.find(key); own != fixed.end()) {
        if (std::ranges::count(own->second, setting.value) == 0) refuse_for(setting, own->second.front());
      } else if (!has_no_bearing(key)) {
        refuse(setting, "and this setting is unknown. If it changes nothing that the network computes, remove it");
      }
    }
    return stated;
  }

  std::vector<std::string> faults;

 private:
  struct Setting {
    std::string description;
    Json value;
  };

  void refuse(const Setting& setting, std::string_view reason) {
    faults.push_back(fmt::format("{}, {}", setting.description, reason));
  }
  void refuse_for(const Setting& setting, const Json& own) { refuse(setting, "and this network has " + shown(own)); }

  bool says(const std::string& key, const Json& value) const {
    const auto found = settings_.find(key);
    return found != settings_.end() && found->second.value == value;
  }

  /// Removes a setting, which may have several names and stand in several places if they agree.
  std::optional<Setting> take(const char* keys) {
    std::optional<Setting> first;
    for (const auto& key : split_words(keys)) {
      while (auto found = settings_.extract(key)) {
        if (!first) first = found.mapped();
        if (found.mapped().value != first->value) refuse(found.mapped(), "but " + first->description);
      }
    }
    return first;
  }

  std::optional<double> take_positive(const char* key) {
    const auto setting = take(key);
    if (!setting) return std::nullopt;
    if (setting->value.is_number() && setting->value > 0) return setting->value.get<double>();
    refuse(*setting, "which is not a positive number");
    return std::nullopt;
  }

  bool take_switch(const char* key) {
    const auto setting = take(key);
    if (setting && !setting->value.is_boolean()) refuse(*setting, "which is neither true nor false");
    return !setting || setting->value != false;
  }

  std::optional<Channels> take_channels(const char* keys) {
    const auto setting = take(keys);
    if (!setting) return std::nullopt;
    const auto& numbers = setting->value;  // A number is a range of one.
    if (numbers.is_object() || (numbers.size() != 1 && numbers.size() != 3) ||
        !std::ranges::all_of(numbers, [](const Json& each) { return each.is_number(); })) {
      refuse(*setting, "which is not one number or three");
      return std::nullopt;
    }
    if (numbers.size() == 3) return numbers.get<Channels>();
    const auto all = numbers.front().get<double>();
    return Channels{all, all, all};
  }

  /// The name stands for all of timm's arguments that `model_args` does not give. Some that are not listed here, such
  /// as resnetblur50, have the same tensors as one that is.
  void read_timm_architecture(const Setting& name, StatedSettings& stated) {
    static const std::regex transformer(R"((?:vit|deit)_(tiny|small|base)_patch\d+_(\d+(_dino|_in21k|_sam)?|dinov2))");
    static const std::regex convolutional(R"((tv_|ssl_|swsl_|gluon_)?(resnet\d+(_v1b)?|vgg16|inception_v3))");
    const auto text = name.value.is_string() ? name.value.get<std::string>().substr(0, 100) : "";
    std::smatch parts;
    if (!std::regex_match(text, parts, network_.is_transformer ? transformer : convolutional)) {
      refuse(name, "which timm builds otherwise than this network");
    } else if (network_.is_transformer) {
      static const std::map<std::string, int> heads_of_size{{"tiny", 3}, {"small", 6}, {"base", 12}};
      imply_heads(name, heads_of_size.at(parts[1]), stated);
      stated.norm_epsilon = 1e-6;
    }
    // timm lists torchvision's Inception with the halves that torchvision converts its input to. The benchmark gives
    // those same weights its input unconverted.
    is_benchmarks_inception_ = text == "inception_v3" && says("tag", "tv_in1k");
  }

  void imply_heads(const Setting& cause, int heads, StatedSettings& stated) {
    if (!stated.states_heads && heads != network_.heads) {
      refuse(cause, fmt::format("which has {} attention heads, and this network has {}", heads, network_.heads));
    }
    stated.states_heads = true;
  }

  /// With the libraries' defaults for what a file leaves out.
  void read_transformer(StatedSettings& stated) {
    if (says("model_type", "vit")) stated.norm_epsilon = 1e-12;
    if (says("model_type", "dinov2") || says("model_type", "vit_msn")) stated.norm_epsilon = 1e-6;
    if (const auto type = settings_.find("model_type"); type != settings_.end()) imply_heads(type->second, 12, stated);
    if (const auto epsilon = take_positive("layer_norm_eps")) stated.norm_epsilon = epsilon;
  }

  /// The network sees (pixel * rescale_factor - mean) / deviation, of pixels from 0 to 255.
  void read_input(StatedSettings& stated) {
    auto mean = take_channels("mean image_mean");
    auto deviation = take_channels("std image_std");
    const bool normalises = take_switch("do_normalize");
    const auto factor = take_positive("rescale_factor").value_or(1.0 / 255);
    const auto range = take_switch("do_rescale") ? factor * 255 : 255;
    const bool has_unit_range = std::abs(range - 1) < 1e-6;
    const auto processor_default = take_processors_default();
    if (!normalises) {
      mean = Channels{0, 0, 0};
      deviation = Channels{1, 1, 1};
    }
    if (!mean) mean = processor_default;
    if (!deviation) deviation = processor_default;
    if (!mean || !deviation) {
      if (mean || deviation || !has_unit_range || names_processor_) {
        faults.emplace_back("it says how the input is prepared, but not with what image_mean and image_std; add both");
      }
      return;
    }
    if (std::ranges::min(*deviation) <= 0) faults.push_back(fmt::format("the input's deviation is {}", *deviation));
    for (std::size_t channel = 0; channel < 3 && !has_unit_range; ++channel) {
      (*mean)[channel] /= range;
      (*deviation)[channel] /= range;
    }
    stated.input_mean = mean;
    stated.input_deviation = deviation;
    if (!network_.is_transformer) check_convolutional_input(*mean, *deviation);
  }

  /// The mean and deviation of the named processor, where it has halves for both.
  std::optional<Channels> take_processors_default() {
    static const std::regex known(
        R"((ViT|DeiT|ConvNext|Bit|CLIP|TimmWrapper|Auto)(ImageProcessor|FeatureExtractor).*)");
    std::optional<Channels> statistics;
    for (const char* key : {"feature_extractor_type", "image_processor_type"}) {
      const auto type = take(key);
      if (!type) continue;
      names_processor_ = true;
      const auto text = type->value.is_string() ? type->value.get<std::string>().substr(0, 100) : "";
      std::smatch parts;
      if (!std::regex_match(text, parts, known)) {
        refuse(*type, "which may prepare the input in ways that are unknown here");
      } else if (parts[1] == "ViT" || parts[1] == "DeiT" || parts[1] == "ConvNext") {
        statistics = all_halves;
      }
    }
    return statistics;
  }

  void check_convolutional_input(const Channels& mean, const Channels& deviation) {
    const auto is_near = [](const Channels& first, const Channels& second) {
      return std::ranges::equal(first, second, [](double one, double other) { return std::abs(one - other) < 1e-4; });
    };
    if (is_near(mean, imagenet_mean) && is_near(deviation, imagenet_deviation)) return;
    if (is_benchmarks_inception_ && mean == all_halves && deviation == all_halves) return;
    faults.push_back(
        fmt::format("its input has the mean {} and the deviation {}, and convolutional backbones take only ImageNet's",
                    mean, deviation));
  }

  /// A classifier with 1000 classes may have others than ImageNet's, or those in another order.
  void check_classes(const std::optional<Setting>& names) {
    if (!names || !network_.keeps_classifier || names->value.empty()) return;
    const auto first = lowercase(shown(names->value.front()));  // Of an object, that of the key "0".
    const auto is_named = [&](const char* name) { return first.find(name) != std::string::npos; };
    if (std::ranges::none_of(std::array{"tench", "n01440764", "label_0", "\"0\""}, is_named)) {
      refuse(*names, "and a classifier is kept only if its classes are ImageNet's, of which the first is the tench");
    }
  }

  const NetworkForm& network_;
  std::multimap<std::string, Setting> settings_;
  bool is_benchmarks_inception_ = false;
  bool names_processor_ = false;
};

}  // namespace

StatedSettings read_settings(const Safetensors& file, const NetworkForm& network) {
  SettingsReader reader(network);
  for (const std::string name : {"config.json", "preprocessor_config.json", "model_args"}) {
    if (!file.metadata.contains(name)) continue;
    reader.add(name, parse_json(file.metadata.at(name), fmt::format("the {} of {}", name, file.origin)));
  }
  const auto stated = reader.read();
  if (reader.faults.empty()) return stated;
  constexpr std::size_t most_shown = 20;
  if (reader.faults.size() > most_shown) {
    reader.faults.resize(most_shown);
    reader.faults.emplace_back("...");
  }
  throw InputError(
      "the configuration of {} cannot be honoured:\n  {}\nChoose weights of the same form as --architecture",
      file.origin, fmt::join(reader.faults, "\n  "));
}

}  // namespace wsol
