#include "wsol/fetch/hub.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "hub_cache.hpp"
#include "hub_download.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/log.hpp"
#include "wsol/models/architectures.hpp"

namespace wsol {
namespace {

constexpr const char* weights_file = "model.safetensors";
constexpr const char* shard_index = "model.safetensors.index.json";
constexpr const char* config_file = "config.json";
constexpr const char* preprocessor_file = "preprocessor_config.json";
constexpr std::array pickled_files{"pytorch_model.bin", "pytorch_model.bin.index.json"};

bool is_repository_name(std::string_view name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./").find(letter) != std::string_view::npos;
  };
  const auto ending = fs::path(name).extension();
  return std::ranges::count(name, '/') == 1 && std::ranges::all_of(name, is_allowed) &&
         std::isalnum(name.front()) != 0 && name.find("/.") == std::string_view::npos && !name.ends_with('/') &&
         ending != ".safetensors" && ending != ".pth" && ending != ".pt" && ending != ".tar" && ending != ".bin";
}

std::string conversion_command(const fs::path& pickled) {
  return fmt::format("convert_checkpoint.py {} {} --pretrained", pickled, pickled.parent_path() / weights_file);
}

/// `main` is the weights or the index of their shards, and `find_beside` gives another file of the same source.
template <typename FindBeside>
WeightFiles gather_files(const fs::path& main, bool has_settings, const FindBeside& find_beside) {
  WeightFiles files;
  if (main.extension() == ".json") {
    const auto index = read_json(main);
    std::set<std::string> shards;
    if (index.contains("weight_map")) {
      for (const auto& shard : index["weight_map"]) shards.insert(shard.is_string() ? shard.get<std::string>() : "");
    }
    if (shards.empty()) throw InputError("{} is no index of shards: it has no weight_map", main);
    for (const auto& name : shards) {
      if (!name.ends_with(".safetensors") || name.find_first_of("/%?#") != std::string::npos) {
        throw InputError("{} names the shard '{:.100}', which is no safetensors file beside it", main, name);
      }
      const auto shard = find_beside(name);
      if (!shard) throw InputError("{} names the shard {}, which is missing", main, name);
      files.tensors.push_back(*shard);
    }
  } else {
    files.tensors = {main};
  }
  if (!has_settings) return files;
  for (const char* name : {config_file, preprocessor_file}) {
    if (const auto path = find_beside(name)) files.settings[name] = *path;
  }
  return files;
}

fs::path main_file_in(const fs::path& folder) {
  for (const char* name : {weights_file, shard_index}) {
    if (fs::exists(folder / name)) return folder / name;
  }
  for (const char* name : pickled_files) {
    if (!fs::exists(folder / name)) continue;
    throw InputError("the folder {} holds its weights only as {}, in PyTorch's format. First run: {}", folder, name,
                     conversion_command(folder / name));
  }
  throw InputError("the folder {} holds no {}", folder, weights_file);
}

WeightFiles local_files(const fs::path& source) {
  const auto main = fs::is_directory(source) ? main_file_in(source) : source;
  // Settings go with model.safetensors and variants such as model.fp16.safetensors, not with any file in their folder.
  return gather_files(main, main.filename().string().starts_with("model."), [&](const std::string& name) {
    const auto path = main.parent_path() / name;
    // A link that leads nowhere, as in a snapshot copied without its blobs, is to be an error and not an absence.
    return fs::exists(fs::symlink_status(path)) ? std::optional(path) : std::nullopt;
  });
}

/// A repository's files, from the cache where it has them.
class Repository {
 public:
  explicit Repository(const std::string& name) : name_(name), cache_(name), remote_(name) {}

  WeightFiles files() {
    // The benchmark's own convolutional weights are used as the benchmark uses them, whatever their settings say.
    const bool is_of_benchmark = std::ranges::any_of(architectures(), [&](const ArchitectureInfo& architecture) {
      return architecture.weights == name_ && !architecture.has(ability::tokens);
    });
    const auto main = main_file();
    return gather_files(main, !is_of_benchmark, [&](const std::string& file) { return find_beside(main, file); });
  }

 private:
  fs::path main_file() {
    for (const char* file : {weights_file, shard_index}) {
      if (const auto cached = cache_.find(file); cached && is_usable(*cached)) return *cached;
      if (auto mirrored = cache_.path_without_commit(file); fs::exists(mirrored)) {
        log::info("{} came from a server that named no commit; delete its folder to fetch {} again", mirrored, name_);
        return mirrored;
      }
    }
    for (const char* file : {weights_file, shard_index}) {
      if (const auto path = download_file("main", file)) return *path;
    }
    for (const char* file : pickled_files) {
      if (!remote_.has("main", file)) continue;
      throw InputError(
          "{0} has its weights only as {1}, in PyTorch's format. Run these, and then pass --pretrained_path FOLDER:\n"
          "  hf download {0} --local-dir FOLDER\n  {2}",
          name_, file, conversion_command(fs::path("FOLDER") / file));
    }
    throw InputError(
        "{0} answers 404 for {1} of {2}, and for its shards and {3}. Check the name. Weights in a file of another name "
        "must be downloaded, and then passed as --pretrained_path FILE.safetensors. If that server is a mirror that "
        "lacks them, run this with the hub itself and the same HF_HOME: wsol_data fetch --pretrained_path {2}",
        hub_endpoint(), weights_file, name_, pickled_files.front());
  }

  /// At the commit of `main`. That there is none is remembered too.
  std::optional<fs::path> find_beside(const fs::path& main, const std::string& file) {
    if (auto beside = main.parent_path() / file; is_usable(beside)) return beside;
    if (auto mirrored = cache_.path_without_commit(file); fs::exists(mirrored)) return mirrored;
    const auto revision = main.parent_path().filename().string();
    if (fs::exists(cache_.absence_marker(revision, file))) return std::nullopt;
    // timm has no such file, so a cache that it filled is complete without a network.
    if (file == preprocessor_file && is_timms(main.parent_path() / config_file)) return std::nullopt;
    auto path = download_file(revision, file);
    // Not of a shard, whose absence is a fault that may be mended.
    if (!path && file.ends_with(".json")) write_file(cache_.absence_marker(revision, file), "");
    return path;
  }

  static bool is_timms(const fs::path& config) {
    if (!fs::exists(config)) return false;
    const auto settings = read_json(config);
    return settings.contains("pretrained_cfg") && !settings.contains("model_type");
  }

  static bool is_usable(const fs::path& cached) {
    if (is_intact_in_cache(cached)) return true;
    if (fs::exists(cached))
      log::warn("{} is damaged: it no longer has its checksum, and must be fetched again", cached);
    return false;
  }

  std::optional<fs::path> download_file(const std::string& revision, const std::string& file) {
    try {
      return remote_.download(revision, file);
    } catch (const HubRefusal&) {
      throw;
    } catch (const InputError& cause) {
      throw InputError(
          "{0} of {1} is not in {2}, and {3}\nOn a machine with a network and the same HF_HOME, first run: wsol_data "
          "fetch --pretrained_path {1}\nOr pass --pretrained_path FILE.safetensors, or --pretrained FALSE",
          file, name_, hub_cache_folder(), cause.what());
    }
  }

  std::string name_;
  CachedRepository cache_;
  RemoteRepository remote_;
};

}  // namespace

std::string default_weights_repository(const std::string& architecture) {
  const auto found = std::ranges::find(architectures(), architecture, &ArchitectureInfo::name);
  return found == architectures().end() ? "" : found->weights;
}

WeightFiles find_weight_files(const std::string& source) {
  if (fs::exists(source)) return local_files(source);
  if (!is_repository_name(source)) {
    throw InputError("there is no file '{}', and that is not the name of a Hugging Face repository (owner/name)",
                     source);
  }
  return Repository(source).files();
}

}  // namespace wsol
