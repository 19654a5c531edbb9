#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace wsol {

/// Makes `path` the content of `url`, whole or not at all. A transfer that breaks goes on from `path`.part, at once if
/// it had made headway, and otherwise in the next call. `check` sees the file first, and discards it by throwing.
/// A server that is busy or failing is tried five more times.
/// SSL_CERT_FILE, CURL_CA_BUNDLE and the proxy variables are honoured. Failures, a web page among them, are
/// InputErrors.
void download(const std::string& url, const std::filesystem::path& path,
              const std::function<void(const std::filesystem::path&)>& check, const std::string& bearer_token = "");

/// The headers, by lower-case name, of the answers to a HEAD request and its redirects. The earliest of a name is kept.
std::map<std::string, std::string> fetch_headers(const std::string& url, const std::string& bearer_token = "");

/// In hexadecimal.
std::string sha256_of_file(const std::filesystem::path& path);
/// The id that Git gives a file with this content.
std::string git_blob_id(const std::filesystem::path& path);

}  // namespace wsol
