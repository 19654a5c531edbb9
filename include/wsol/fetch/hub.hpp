#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace wsol {

/// The Hugging Face repository of an architecture's default pretrained weights, or an empty string if it has none.
std::string default_weights_repository(const std::string& architecture);

/// The safetensors file that `source` names: a file, a folder holding model.safetensors, or a Hugging Face repository
/// (owner/name). A repository is downloaded once, into the cache that Hugging Face's own tools use (HF_HOME,
/// HF_HUB_CACHE, HF_ENDPOINT, HF_HUB_OFFLINE), and after that needs no network. Errors say how to fetch beforehand.
std::filesystem::path find_weights(const std::string& source);

/// A file such as config.json that goes with the weights of `source`, or nothing if there is none. For a repository it
/// is of the weights' commit, and is downloaded as they are. That there is none is remembered too.
std::optional<std::filesystem::path> find_weights_companion(const std::string& source, const std::string& name);

}  // namespace wsol
