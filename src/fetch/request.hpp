#pragma once

#include <curl/curl.h>

#include <array>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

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
  /// `receive` is given the body piece by piece, unless it is a page, and breaks off by returning false or throwing.
  bool perform(std::function<bool(std::string_view)> receive = nullptr);
  long status() const;
  /// Where the redirects led.
  std::string final_url() const;
  /// The start of the body of an error or of a web page.
  const std::string& page() const { return page_; }
  bool is_web_page() const;
  /// Of the latest answer. Empty if it has none.
  std::string header(const char* name) const;
  /// Of all the answers, redirects included, by lower-case name. The earliest of a name is kept.
  const std::map<std::string, std::string>& headers() const { return headers_; }
  InputError failure() const;

 private:
  static std::size_t take_body(char* bytes, std::size_t one, std::size_t count, void* request);
  bool is_server_busy() const;
  double seconds_to_wait(int retry) const;

  std::string url_;
  std::array<char, CURL_ERROR_SIZE> message_{};
  CURLcode result_ = CURLE_OK;
  std::map<std::string, std::string> headers_;
  std::string page_;
  std::function<bool(std::string_view)> receive_;
  std::exception_ptr thrown_;  ///< By `receive_`, and kept from passing through libcurl.
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace wsol
