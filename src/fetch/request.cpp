#include "request.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "web_page.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

std::size_t keep_header(char* bytes, std::size_t /*one*/, std::size_t count, void* headers) {
  const std::string_view line(bytes, count);
  if (const auto colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<std::map<std::string, std::string>*>(headers)->emplace(lowercase(line.substr(0, colon)),
                                                                       trim(line.substr(colon + 1)));
  }
  return count;
}

}  // namespace

Request::Request(const std::string& url, const std::string& bearer_token) : url_(url) {
  set(CURLOPT_HEADERDATA, &headers_);
  set(CURLOPT_HEADERFUNCTION, keep_header);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_WRITEFUNCTION, &Request::take_body);
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, "wsol_dist");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, message_.data());
  set(CURLOPT_CONNECTTIMEOUT, 20L);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, 60L);
  if (!bearer_token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, bearer_token.c_str());
  }
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {  // Only curl's program reads these itself.
    if (const char* file = std::getenv(variable); file != nullptr && *file != '\0') set(CURLOPT_CAINFO, file);
  }
}

std::size_t Request::take_body(char* bytes, std::size_t /*one*/, std::size_t count, void* request) {
  auto& self = *static_cast<Request*>(request);
  try {
    if (self.status() < 400 && !self.is_web_page()) return self.receive_ && self.receive_({bytes, count}) ? count : 0;
    self.page_.append(bytes, count);
    return self.page_.size() < max_web_page_bytes ? count : 0;
  } catch (...) {
    self.thrown_ = std::current_exception();
    return 0;
  }
}

bool Request::perform(std::function<bool(std::string_view)> receive) {
  receive_ = std::move(receive);
  constexpr int most_retries = 5;
  constexpr double longest_wait = 600;
  for (int retry = 0;; ++retry) {
    headers_.clear();
    page_.clear();
    result_ = curl_easy_perform(handle_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    if (result_ == CURLE_OK && status() < 400) return true;
    if (!is_server_busy() || is_quota_page(page_) || retry == most_retries) return false;
    const auto seconds = seconds_to_wait(retry);
    if (seconds > longest_wait) {
      throw InputError("cannot download {}: the server answers {}, and asks for a wait of {} s", url_, status(),
                       seconds);
    }
    log::warn("{} answers {}; trying again in {} s ({} of {})", url_, status(), seconds, retry + 1, most_retries);
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  }
}

bool Request::is_server_busy() const {
  return std::ranges::count(std::array{408L, 429L, 500L, 502L, 503L, 504L}, status()) > 0;
}

double Request::seconds_to_wait(int retry) const {
  // Such as "resolvers";r=0;t=55: no requests remain, and the count starts again in 55 whole seconds.
  const auto limit = split_words(header("ratelimit"), "; ");
  if (status() == 429 && std::ranges::count(limit, "r=0") > 0) {
    for (const auto& word : limit) {
      if (word.starts_with("t=")) return std::max(parse_number(word.substr(2)).value_or(0), 0.0) + 1;
    }
  }
  if (!header("retry-after").empty()) {
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RETRY_AFTER, &seconds);
    return static_cast<double>(std::max<curl_off_t>(seconds, 0));
  }
  return std::min(1 << retry, 8);
}

long Request::status() const {
  long code = 0;
  curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &code);
  return code;
}

std::string Request::final_url() const {
  const char* url = nullptr;
  curl_easy_getinfo(handle_.get(), CURLINFO_EFFECTIVE_URL, &url);
  return url != nullptr ? url : url_;
}

bool Request::is_web_page() const { return lowercase(header("content-type")).starts_with("text/html"); }

std::string Request::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(handle_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

InputError Request::failure() const {
  if (is_quota_page(page_) || (status() < 400 && !page_.empty())) {
    return InputError("{} gave a web page (HTML), not the file: {}", url_, explain_web_page(page_));
  }
  if (status() >= 400) return InputError("cannot download {}: the server answers {}", url_, status());
  return InputError("cannot download {}: {}", url_,
                    message_[0] != '\0' ? message_.data() : curl_easy_strerror(result_));
}

}  // namespace wsol
