#pragma once

#include <functional>
#include <optional>
#include <string>

#include "wsol/core/files.hpp"

/// Hugging Face's settings and cache, as huggingface_hub has them. Other programs share that cache.
namespace wsol {

/// Without a slash at the end.
std::string hub_endpoint();
bool is_hub_offline();
struct HubToken {
  std::string value;   ///< Empty if there is none.
  std::string origin;  ///< The variable or file that holds it.
};
/// From the environment, or else as `hf auth login` saved it.
HubToken hub_token();
fs::path hub_cache_folder();

bool is_hexadecimal(std::string_view text, std::size_t digits);

/// Whether a file of the cache is there and, if its blob is named by a SHA-256, still has that. Large files are.
bool is_intact_in_cache(const fs::path& path);

/// One model's part of the cache. A file's content is blobs/ETAG, snapshots/COMMIT/NAME is a link to it, and refs/main
/// holds the commit.
class CachedRepository {
 public:
  /// `name` is owner/name.
  explicit CachedRepository(const std::string& name);

  /// The file at the commit that refs/main names, if it is there.
  std::optional<fs::path> find(const std::string& file) const;
  /// The place of a file whose commit is unknown. It is outside the shared cache, among other libraries' assets.
  fs::path path_without_commit(const std::string& file) const;
  /// An empty file at this path says that the commit has no such file. `revision` is "main" if no commit is known.
  fs::path absence_marker(const std::string& revision, const std::string& file) const;
  /// Makes `commit` the main one, with this file. `get` publishes the content at a path, unless it is intact.
  fs::path add(const std::string& file, const std::string& commit, const std::string& etag,
               const std::function<void(const fs::path&)>& get) const;

 private:
  fs::path folder_;
};

}  // namespace wsol
