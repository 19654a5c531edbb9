#include "hub_download.hpp"

#include <algorithm>
#include <cctype>

#include "hub_cache.hpp"
#include "request.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/fetch/download.hpp"

namespace wsol {
namespace {

/// Asks for the headers alone, and says whether the hub gave them.
bool ask_for_headers(Request& request) {
  request.set(CURLOPT_NOBODY, 1L);
  bool is_answered = request.perform();
  if (!request.headers().contains("x-repo-commit") && (request.status() == 405 || request.status() == 501)) {
    // Some mirrors refuse HEAD. The download is broken off at its first byte.
    request.set(CURLOPT_HTTPGET, 1L);
    is_answered = request.perform() || request.status() == 200;
  }
  // The storage behind a redirect may refuse HEAD too, but by then the hub has answered.
  return is_answered || (request.headers().contains("x-linked-etag") && request.headers().contains("location"));
}

std::string stale_token_advice() {
  return fmt::format(
      "the hub rejects the token in {}, which has expired or been revoked. Replace it with one from "
      "{}/settings/tokens (hf auth login saves one), or remove it",
      hub_token().origin, hub_endpoint());
}

/// For the answers 401, 403 and 404. The hub does not tell a stranger whether a repository is private or absent.
std::string explain_refusal(const Request& request, const std::string& repository, bool is_token_stale) {
  const bool is_logged_in = !is_token_stale && !hub_token().value.empty();
  const auto log_in = is_token_stale ? stale_token_advice() : "run hf auth login, or set HF_TOKEN";
  const auto code = request.header("x-error-code");
  if (code == "GatedRepo" && is_logged_in) {
    return fmt::format(
        "{0} is gated, and the account of the token in {1} has not been let in; ask for access at {2}/{0}", repository,
        hub_token().origin, hub_endpoint());
  }
  if (code == "GatedRepo") {
    return fmt::format("{0} is gated: accept its terms at {1}/{0}. It also needs a login: {2}", repository,
                       hub_endpoint(), log_in);
  }
  if (code == "RepoNotFound" && is_logged_in) {
    return fmt::format("there is no repository {} that the token in {} may read; check the name", repository,
                       hub_token().origin);
  }
  if (code == "RepoNotFound" || request.status() == 401) {
    return fmt::format("there is no public repository {}; check the name. A private one needs a login: {}", repository,
                       log_in);
  }
  const auto message = request.header("x-error-message");
  return fmt::format("{} ({:.300})", request.failure().what(), message.empty() ? code : message);
}

void check_download(const fs::path& path, const std::string& url, const std::string& etag) {
  if (const RawFile file(path); url.ends_with(".safetensors") && (file.size() < 10 || file.read(8, 1) != "{")) {
    throw InputError("{} is not a safetensors file", url);
  }
  if (!is_hexadecimal(etag, 64) && !is_hexadecimal(etag, 40)) {
    log::warn("{} came without a checksum, so only its length and layout can be checked", url);
  } else if (etag != (etag.size() == 64 ? sha256_of_file(path) : git_blob_id(path))) {
    throw InputError("{} arrived with the wrong checksum", url);
  }
}

}  // namespace

std::string RemoteRepository::url_of(const std::string& revision, const std::string& file) const {
  return fmt::format("{}/{}/resolve/{}/{}", hub_endpoint(), name_, revision, file);
}

std::string RemoteRepository::token() const { return is_token_stale_ ? "" : hub_token().value; }

std::optional<RemoteRepository::RemoteFile> RemoteRepository::look_up(const std::string& revision,
                                                                      const std::string& file) {
  if (is_hub_offline()) throw InputError("HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set");
  Request request(url_of(revision, file), token());
  if (!ask_for_headers(request)) {
    const auto status = request.status();
    if (status == 401 && !token().empty()) {
      // The hub turns a stale token away even from public repositories, which need none.
      is_token_stale_ = true;
      auto remote = look_up(revision, file);
      log::warn("{}. {} is public, and is read without it", stale_token_advice(), name_);
      return remote;
    }
    const auto code = request.header("x-error-code");
    if (status == 404 && (code.empty() || code == "EntryNotFound")) return std::nullopt;
    // A proxy or a mirror gives no reason.
    const bool gives_reason = !code.empty() || !request.header("x-error-message").empty();
    if (status != 401 && !(gives_reason && (status == 403 || status == 404))) throw request.failure();
    throw HubRefusal("{}", explain_refusal(request, name_, is_token_stale_));
  }
  auto headers = request.headers();
  RemoteFile remote{headers["x-repo-commit"],
                    headers.contains("x-linked-etag") ? headers["x-linked-etag"] : headers["etag"]};
  if (remote.etag.starts_with("W/")) remote.etag.erase(0, 2);
  std::erase(remote.etag, '"');
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-'; };
  if (!is_hexadecimal(remote.commit, 40) || remote.etag.empty() || !std::ranges::all_of(remote.etag, is_plain)) {
    remote.commit.clear();
    if (!is_hexadecimal(remote.etag, 64)) remote.etag.clear();
  }
  return remote;
}

std::optional<fs::path> RemoteRepository::download(const std::string& revision, const std::string& file) {
  const auto remote = look_up(revision, file);
  if (!remote) return std::nullopt;
  const CachedRepository cache(name_);
  const auto url = url_of(revision, file);
  const auto get = [&](const fs::path& path) {
    log::info("Downloading {} of {} into {}", file, name_, path.parent_path());
    wsol::download(url, path, [&](const fs::path& part) { check_download(part, url, remote->etag); }, token());
  };
  if (!remote->commit.empty()) return cache.add(file, remote->commit, remote->etag, get);
  get(cache.path_without_commit(file));
  return cache.path_without_commit(file);
}

}  // namespace wsol
