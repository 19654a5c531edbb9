#pragma once

#include <curl/curl.h>

#include <array>
#include <map>
#include <memory>
#include <string>

#include "wsol/core/error.hpp"

namespace wsol {

/// One HTTP request, which follows redirects. The token goes only to the host that `url` names.
class Request {
 public:
  Request(const std::string& url, const std::string& bearer_token);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle_.get(), option, value);
  }
  /// Whether it succeeded. An answer that says the server is busy or failing (408, 429, 500, 502, 503, 504) is retried
  /// five times, after the wait that the server asks for, or else after 1, 2, 4, 8 and 8 seconds.
  bool perform();
  long status() const;
  /// Of the latest answer. Empty if it has none.
  std::string header(const char* name) const;
  /// Of all the answers, redirects included, by lower-case name. The earliest of a name is kept.
  const std::map<std::string, std::string>& headers() const { return headers_; }
  bool is_server_busy() const;
  InputError failure() const;

 private:
  double seconds_to_wait(int retry) const;

  std::string url_;
  std::array<char, CURL_ERROR_SIZE> message_{};
  CURLcode result_ = CURLE_OK;
  std::map<std::string, std::string> headers_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace wsol
