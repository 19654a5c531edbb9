#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace wsol {

/// The Hugging Face repository of an architecture's default pretrained weights, or an empty string if it has none.
std::string default_weights_repository(const std::string& architecture);

/// All the files that decide what published weights compute.
struct WeightFiles {
  std::vector<std::filesystem::path> tensors;  ///< One safetensors file, or its shards.
  /// config.json and preprocessor_config.json by name, where they exist.
  std::map<std::string, std::filesystem::path> settings;
};

/// `source` is a safetensors file, a folder that holds model.safetensors or its shards, or a Hugging Face repository
/// (owner/name). A repository's files are of one commit. They are downloaded once, into the cache that Hugging Face's
/// own tools use (HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_HUB_OFFLINE), and again only if they are damaged there.
/// Errors say how to fetch beforehand.
WeightFiles find_weight_files(const std::string& source);

}  // namespace wsol
