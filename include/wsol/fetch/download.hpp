#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace wsol {

/// Makes `path` the content of `url`, whole or not at all. A transfer that breaks goes on from `path`.part, at once if
/// it had made headway, and otherwise in the next call. `check` sees the file first, and discards it by throwing.
/// A server that is busy or failing is tried five more times, and Google Drive's question is answered.
/// SSL_CERT_FILE, CURL_CA_BUNDLE and the proxy variables are honoured. Failures, a web page among them, are
/// InputErrors.
void download(const std::string& url, const std::filesystem::path& path,
              const std::function<void(const std::filesystem::path&)>& check, const std::string& bearer_token = "");

/// Makes `path` a sound copy of a published archive: one that has one of the `digests`, or that reads to its end if
/// none is published. Any other file there is kept as `path`.damaged, once the sound one has arrived. With an empty
/// `url` the file must be there, and is only checked. Failures are InputErrors.
void fetch_archive(const std::string& url, const std::filesystem::path& path, const std::vector<std::string>& digests);

/// In hexadecimal.
std::string sha256_of_file(const std::filesystem::path& path);
std::string md5_of_file(const std::filesystem::path& path);
/// The id that Git gives a file with this content.
std::string git_blob_id(const std::filesystem::path& path);

}  // namespace wsol
