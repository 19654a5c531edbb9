#include "wsol/fetch/hub.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/core/text.hpp"
#include "wsol/fetch/download.hpp"

namespace wsol {
namespace {

constexpr const char* weights_file = "model.safetensors";

std::string variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? fallback : value;
}

fs::path cache_folder() {
  const auto home = variable("HF_HOME", variable("XDG_CACHE_HOME", "~/.cache") + "/huggingface");
  const auto folder = variable("HF_HUB_CACHE", home + "/hub");
  return folder.starts_with("~/") ? variable("HOME", ".") + folder.substr(1) : folder;
}

bool is_repository_name(std::string_view name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./").find(letter) != std::string_view::npos;
  };
  const auto ending = fs::path(name).extension();
  return std::ranges::count(name, '/') == 1 && std::ranges::all_of(name, is_allowed) &&
         std::isalnum(name.front()) != 0 && name.find("/.") == std::string_view::npos && !name.ends_with('/') &&
         ending != ".safetensors" && ending != ".pth" && ending != ".pt" && ending != ".tar" && ending != ".bin";
}

bool is_hexadecimal(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// Returns the commit under which the file now is in the cache.
std::string download_weights(const std::string& repository, const fs::path& folder) {
  auto endpoint = variable("HF_ENDPOINT", "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  const auto url = fmt::format("{}/{}/resolve/main/{}", endpoint, repository, weights_file);
  const auto token = variable("HF_TOKEN");
  auto headers = fetch_headers(url, token);
  auto commit = is_hexadecimal(headers["x-repo-commit"], 40) ? headers["x-repo-commit"] : "main";
  auto sha256 = headers["x-linked-etag"];
  std::erase(sha256, '"');
  const auto check = [&](const fs::path& path) {
    if (const RawFile file(path); file.size() < 10 || file.read(8, 1) != "{")
      throw InputError("{} is not a safetensors file", url);
    if (is_hexadecimal(sha256, 64) && sha256_of_file(path) != sha256)
      throw InputError("{} arrived with the wrong checksum", url);
  };
  if (const auto path = folder / "snapshots" / commit / weights_file; !fs::exists(path)) {
    log::info("Downloading {} into {}", repository, folder);
    download(url, path, check, token);
  }
  write_file(folder / "refs/main", commit);
  return commit;
}

}  // namespace

std::string default_weights_repository(const std::string& architecture) {
  const bool has_weights = architecture == "resnet50" || architecture == "vgg16" || architecture == "inception_v3";
  return has_weights ? fmt::format("timm/{}.tv_in1k", architecture) : "";
}

fs::path find_weights(const std::string& source) {
  if (fs::is_directory(source)) {
    if (!fs::exists(fs::path(source) / weights_file))
      throw InputError("the folder {} holds no {}", source, weights_file);
    return fs::path(source) / weights_file;
  }
  if (fs::exists(source)) return source;
  if (!is_repository_name(source)) {
    throw InputError("there is no file '{}', and that is not the name of a Hugging Face repository (owner/name)",
                     source);
  }
  const auto folder = cache_folder() / ("models--" + std::string(source).replace(source.find('/'), 1, "--"));
  if (fs::exists(folder / "refs/main")) {
    auto cached = folder / "snapshots" / trim(read_file(folder / "refs/main")) / weights_file;
    if (fs::exists(cached)) return cached;
  }
  try {
    const auto offline = lowercase(variable("HF_HUB_OFFLINE"));
    if (offline == "1" || offline == "true" || offline == "yes" || offline == "on")
      throw InputError("HF_HUB_OFFLINE is set");
    return folder / "snapshots" / download_weights(source, folder) / weights_file;
  } catch (const InputError& error) {
    throw InputError(
        "the weights {0} are not in {1}, and {2}\nOn a machine with a network and the same HF_HOME, first run: "
        "wsol_data fetch --pretrained_path {0}\nOr pass --pretrained_path FILE.safetensors, or --pretrained FALSE",
        source, cache_folder(), error.what());
  }
}

}  // namespace wsol
