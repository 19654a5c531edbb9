#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "wsol/core/error.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/fetch/download.hpp"

namespace wsol {
namespace {

std::string hash_file(const EVP_MD* algorithm, std::string_view prefix, const RawFile& file) {
  constexpr std::int64_t block = 1 << 20;
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (EVP_DigestInit(context.get(), algorithm) != 1)
    throw Error("OpenSSL here does not allow {}", EVP_MD_name(algorithm));
  EVP_DigestUpdate(context.get(), prefix.data(), prefix.size());
  for (std::int64_t offset = 0, size = file.size(); offset < size; offset += block) {
    const auto bytes = file.read(offset, std::min(block, size - offset));
    EVP_DigestUpdate(context.get(), bytes.data(), bytes.size());
  }
  std::vector<unsigned char> digest(EVP_MD_size(algorithm));
  EVP_DigestFinal(context.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace

std::string sha256_of_file(const fs::path& path) { return hash_file(EVP_sha256(), "", RawFile(path)); }

std::string md5_of_file(const fs::path& path) { return hash_file(EVP_md5(), "", RawFile(path)); }

std::string git_blob_id(const fs::path& path) {
  const RawFile file(path);
  return hash_file(EVP_sha1(), fmt::format("blob {}", file.size()) + '\0', file);
}

}  // namespace wsol
