#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/fetch/archive.hpp"
#include "wsol/fetch/download.hpp"

namespace wsol {
namespace {

/// The digests are all MD5 or all SHA-256.
void check_published(const fs::path& path, const std::string& name, const std::vector<std::string>& digests) {
  log::info("Checking {}", name);
  check_archive_is_whole(path, name);  // First, since it can say what is wrong.
  if (digests.empty()) return;
  const bool is_md5 = digests.front().size() == 32;
  const auto found = is_md5 ? md5_of_file(path) : sha256_of_file(path);
  if (std::ranges::count(digests, found) > 0) return;
  throw InputError("{} is damaged, or not the published file: its {} is {}, and should be {}", name,
                   is_md5 ? "MD5" : "SHA-256", found, fmt::join(digests, " or "));
}

}  // namespace

void fetch_archive(const std::string& url, const fs::path& path, const std::vector<std::string>& digests) {
  const bool is_there = fs::exists(path);
  if (is_there || url.empty()) {
    try {
      check_published(path, path, digests);
      return;
    } catch (const InputError& fault) {
      if (url.empty()) throw;
      log::warn("{}", fault.what());
    }
  }
  log::info("Downloading {}", url);
  download(url, path, [&](const fs::path& part) {
    check_published(part, url, digests);
    if (!is_there) return;
    // It may be a user's own repacking.
    fs::path kept = path.string() + ".damaged";
    for (int copy = 2; fs::exists(kept); ++copy) kept = fmt::format("{}.damaged{}", path.string(), copy);
    fs::rename(path, kept);
    log::info("The file that was there is now {}", kept);
  });
}

}  // namespace wsol
