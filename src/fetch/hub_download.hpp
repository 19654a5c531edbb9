#pragma once

#include <optional>
#include <string>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"

namespace wsol {

/// The hub was reached and said no, so a machine with a better network would not help.
class HubRefusal : public InputError {
 public:
  using InputError::InputError;
};

/// One repository on the hub. A `revision` is "main" or a commit. Failures are InputErrors.
class RemoteRepository {
 public:
  explicit RemoteRepository(std::string name) : name_(std::move(name)) {}

  bool has(const std::string& revision, const std::string& file) { return look_up(revision, file).has_value(); }
  /// Checks the file and puts it into the cache. Nothing if the repository has no such file.
  std::optional<fs::path> download(const std::string& revision, const std::string& file);

 private:
  /// What the hub says of a file before it is downloaded.
  struct RemoteFile {
    std::string commit;  ///< Empty from a mirror that is a plain file server.
    std::string etag;    ///< The SHA-256 of a large file, and Git's blob id of a small one.
  };

  std::string url_of(const std::string& revision, const std::string& file) const;
  std::string token() const;
  std::optional<RemoteFile> look_up(const std::string& revision, const std::string& file);

  std::string name_;
  bool is_token_stale_ = false;
};

}  // namespace wsol
