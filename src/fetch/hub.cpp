#include "wsol/fetch/hub.hpp"

#include <algorithm>
#include <cctype>

#include "hub_cache.hpp"
#include "request.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/core/text.hpp"
#include "wsol/fetch/download.hpp"
#include "wsol/models/architectures.hpp"

namespace wsol {
namespace {

constexpr const char* weights_file = "model.safetensors";

bool is_repository_name(std::string_view name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./").find(letter) != std::string_view::npos;
  };
  const auto ending = fs::path(name).extension();
  return std::ranges::count(name, '/') == 1 && std::ranges::all_of(name, is_allowed) &&
         std::isalnum(name.front()) != 0 && name.find("/.") == std::string_view::npos && !name.ends_with('/') &&
         ending != ".safetensors" && ending != ".pth" && ending != ".pt" && ending != ".tar" && ending != ".bin";
}

/// What the hub says of a file before it is downloaded.
struct RemoteFile {
  std::string commit;  ///< Empty from a mirror that is a plain file server.
  std::string etag;    ///< The SHA-256 of a large file, and Git's blob id of a small one.
};

class AbsentFromHub : public InputError {
 public:
  explicit AbsentFromHub(const InputError& error) : InputError(error) {}
};

RemoteFile look_up(const std::string& url, const std::string& token) {
  Request request(url, token);
  request.set(CURLOPT_NOBODY, 1L);
  bool is_answered = request.perform();
  if (!request.headers().contains("x-repo-commit") && (request.status() == 405 || request.status() == 501)) {
    // Some mirrors refuse HEAD. The download is broken off at its first byte.
    request.set(CURLOPT_HTTPGET, 1L);
    request.set(CURLOPT_WRITEFUNCTION, +[](char*, std::size_t, std::size_t, void*) { return std::size_t{0}; });
    is_answered = request.perform() || request.status() == 200;
  }
  auto headers = request.headers();
  // The storage behind a redirect may refuse HEAD too, but by then the hub has answered.
  if (!is_answered && !(headers.contains("x-linked-etag") && headers.contains("location"))) {
    if (request.status() == 404) throw AbsentFromHub(request.failure());
    if (request.status() != 401 && request.status() != 403) throw request.failure();
    throw InputError("{}; if the name is right, the repository is private or gated: run hf auth login, or set HF_TOKEN",
                     request.failure().what());
  }
  RemoteFile file{headers["x-repo-commit"],
                  headers.contains("x-linked-etag") ? headers["x-linked-etag"] : headers["etag"]};
  if (file.etag.starts_with("W/")) file.etag.erase(0, 2);
  std::erase(file.etag, '"');
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-'; };
  if (!is_hexadecimal(file.commit, 40) || file.etag.empty() || !std::ranges::all_of(file.etag, is_plain)) {
    file.commit.clear();
    if (!is_hexadecimal(file.etag, 64)) file.etag.clear();
  }
  return file;
}

void check_download(const fs::path& path, const std::string& url, const std::string& etag) {
  if (const RawFile file(path); url.ends_with(weights_file) && (file.size() < 10 || file.read(8, 1) != "{")) {
    throw InputError("{} is not a safetensors file", url);
  }
  if (!is_hexadecimal(etag, 64) && !is_hexadecimal(etag, 40)) {
    log::warn("{} came without a checksum, so it cannot be checked", url);
  } else if (etag != (etag.size() == 64 ? sha256_of_file(path) : git_blob_id(path))) {
    throw InputError("{} arrived with the wrong checksum", url);
  }
}

/// `revision` is "main" or a commit.
fs::path download_from_hub(const std::string& repository, const std::string& revision, const std::string& name) {
  if (is_hub_offline()) throw InputError("HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set");
  const CachedRepository cache(repository);
  const auto url = fmt::format("{}/{}/resolve/{}/{}", hub_endpoint(), repository, revision, name);
  const auto token = hub_token();
  const auto remote = look_up(url, token);
  const auto get = [&](const fs::path& path) {
    log::info("Downloading {} of {} into {}", name, repository, path.parent_path());
    download(url, path, [&](const fs::path& part) { check_download(part, url, remote.etag); }, token);
  };
  if (!remote.commit.empty()) return cache.add(name, remote.commit, remote.etag, get);
  get(cache.path_without_commit(name));
  return cache.path_without_commit(name);
}

InputError not_cached(const std::string& what, const std::string& source, const InputError& cause) {
  return InputError(
      "{0} not in {2}, and {3}\nOn a machine with a network and the same HF_HOME, first run: wsol_data fetch "
      "--pretrained_path {1}\nOr pass --pretrained_path FILE.safetensors, or --pretrained FALSE",
      what, source, hub_cache_folder(), cause.what());
}

}  // namespace

std::string default_weights_repository(const std::string& architecture) {
  const auto found = std::ranges::find(architectures(), architecture, &ArchitectureInfo::name);
  return found == architectures().end() ? "" : found->weights;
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
  const CachedRepository cache(source);
  if (const auto cached = cache.find(weights_file)) return *cached;
  if (auto mirrored = cache.path_without_commit(weights_file); fs::exists(mirrored)) {
    log::warn("{} came from a server that named no commit; delete it to fetch {} again", mirrored, source);
    return mirrored;
  }
  try {
    return download_from_hub(source, "main", weights_file);
  } catch (const InputError& error) {
    if (const auto unchecked = cache.find_unchecked(weights_file)) {
      log::warn("{} was stored without its commit or checksum, and cannot be fetched again: {}", *unchecked,
                error.what());
      return *unchecked;
    }
    throw not_cached(fmt::format("the weights {} are", source), source, error);
  }
}

std::optional<fs::path> find_weights_companion(const std::string& source, const std::string& name) {
  const auto weights = find_weights(source);
  if (weights.filename() != weights_file) return std::nullopt;
  if (auto beside = weights.parent_path() / name; fs::exists(beside)) return beside;
  if (fs::exists(source)) return std::nullopt;

  const CachedRepository cache(source);
  if (auto mirrored = cache.path_without_commit(name); fs::exists(mirrored)) return mirrored;
  const auto revision = weights.parent_path().filename().string();
  if (fs::exists(cache.absence_marker(revision, name))) return std::nullopt;
  try {
    return download_from_hub(source, revision, name);
  } catch (const AbsentFromHub&) {
    write_file(cache.absence_marker(revision, name), "");
    return std::nullopt;
  } catch (const InputError& error) {
    throw not_cached(fmt::format("{} of {} is", name, source), source, error);
  }
}

}  // namespace wsol
