#include "hub_cache.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "wsol/core/error.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"
#include "wsol/fetch/download.hpp"

namespace wsol {
namespace {

std::string variable(const std::string& name, const std::string& fallback = "") {
  const char* value = std::getenv(name.c_str());
  return value == nullptr || *value == '\0' ? fallback : value;
}

bool is_true(const std::string& text) {
  const auto word = lowercase(text);
  return word == "1" || word == "true" || word == "yes" || word == "on";
}

/// With ~, $NAME and ${NAME} replaced, as in a path that was set between quotes.
fs::path expanded(std::string path) {
  if (path == "~" || path.starts_with("~/")) path.replace(0, 1, variable("HOME", "."));
  constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  for (auto dollar = path.find('$'); dollar != std::string::npos; dollar = path.find('$', dollar + 1)) {
    const std::size_t braces = path[dollar + 1] == '{' ? 1 : 0;
    const auto start = dollar + 1 + braces;
    const auto end = std::min(path.find_first_not_of(name_letters, start), path.size());
    const auto value = variable(path.substr(start, end - start));
    if (value.empty()) continue;
    path.replace(dollar, end + braces - dollar, value);
    dollar += value.size() - 1;
  }
  return path;
}

fs::path hub_home() { return expanded(variable("HF_HOME", variable("XDG_CACHE_HOME", "~/.cache") + "/huggingface")); }

/// Waits for whoever else is downloading the blob. Where locks fail it is only downloaded twice.
std::shared_ptr<std::FILE> lock_blob(const fs::path& repository, const std::string& etag) {
  const auto path = repository.parent_path() / ".locks" / repository.filename() / (etag + ".lock");
  std::error_code read_only;
  fs::create_directories(path.parent_path(), read_only);
  std::FILE* file = std::fopen(path.c_str(), "ae");
  if (file == nullptr) return nullptr;
  ::flock(::fileno(file), LOCK_EX);
  return {file, [](std::FILE* locked) { std::fclose(locked); }};
}

}  // namespace

std::string hub_endpoint() {
  auto endpoint = variable("HF_ENDPOINT", "https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint;
}

bool is_hub_offline() { return is_true(variable("HF_HUB_OFFLINE", variable("TRANSFORMERS_OFFLINE"))); }

HubToken hub_token() {
  if (is_true(variable("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) return {};
  const char* name = variable("HF_TOKEN").empty() ? "HUGGING_FACE_HUB_TOKEN" : "HF_TOKEN";
  HubToken token{std::string(trim(variable(name))), name};
  const auto saved = expanded(variable("HF_TOKEN_PATH", hub_home() / "token"));
  // In a cache that a group shares, the saved token is often another member's, and unreadable.
  if (token.value.empty() && ::access(saved.c_str(), R_OK) == 0) {
    token = {std::string(trim(read_text(saved, max_settings_bytes))), saved};
  }
  std::erase_if(token.value, [](char letter) { return letter == '\r' || letter == '\n'; });
  return token;
}

fs::path hub_cache_folder() {
  return expanded(variable("HF_HUB_CACHE", variable("HUGGINGFACE_HUB_CACHE", hub_home() / "hub")));
}

bool is_hexadecimal(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_intact_in_cache(const fs::path& path) {
  if (!fs::exists(path)) return false;
  std::string blob = path.filename();
  if (!is_hexadecimal(blob, 64) && fs::is_symlink(path)) blob = fs::read_symlink(path).filename();
  return !is_hexadecimal(blob, 64) || sha256_of_file(path) == blob;
}

CachedRepository::CachedRepository(const std::string& name) {
  const auto slash = name.find('/');
  folder_ = hub_cache_folder() / fmt::format("models--{}--{}", name.substr(0, slash), name.substr(slash + 1));
}

std::optional<fs::path> CachedRepository::find(const std::string& file) const {
  if (!fs::exists(folder_ / "refs/main")) return std::nullopt;
  const std::string commit(trim(read_file(folder_ / "refs/main")));
  auto path = folder_ / "snapshots" / commit / file;
  if (!is_hexadecimal(commit, 40) || !fs::exists(path)) return std::nullopt;
  return path;
}

fs::path CachedRepository::path_without_commit(const std::string& file) const {
  return expanded(variable("HF_ASSETS_CACHE", hub_home() / "assets")) / "wsol_dist" / folder_.filename() / "main" /
         file;
}

fs::path CachedRepository::absence_marker(const std::string& revision, const std::string& file) const {
  return is_hexadecimal(revision, 40) ? folder_ / ".no_exist" / revision / file
                                      : path_without_commit(".no_exist") / file;
}

fs::path CachedRepository::add(const std::string& file, const std::string& commit, const std::string& etag,
                               const std::function<void(const fs::path&)>& get) const {
  auto path = folder_ / "snapshots" / commit / file;
  const auto lock = lock_blob(folder_, etag);
  if (!is_intact_in_cache(path)) {
    const auto blob = folder_ / "blobs" / etag;
    if (!is_intact_in_cache(blob)) get(blob);
    publish(path, [&](const fs::path& temporary) {
      std::error_code has_no_links;
      fs::create_symlink("../../blobs/" + etag, temporary, has_no_links);
      if (has_no_links) fs::copy_file(blob, temporary);
    });
  }
  write_file(folder_ / "refs/main", commit);
  return path;
}

}  // namespace wsol
