#pragma once

#include <arpa/inet.h>
#include <unistd.h>

#include <array>
#include <map>
#include <mutex>
#include <thread>

#include "support/support.hpp"

namespace wsol::test {

/// Serves files from memory on a loopback port of its own.
class HttpServer {
 public:
  struct File {
    std::string body;
    std::string headers;                        ///< Each ends in CRLF.
    std::size_t breaks_at = std::string::npos;  ///< The connection closes at this offset.
    bool honours_ranges = true;
    bool honours_head = true;
    /// The statuses, each with any headers, of the answers that come before the file is served.
    std::vector<std::string> refusals;
    std::string refusal_body;
  };

  HttpServer() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(socket_, generic, length) != 0 || ::listen(socket_, 8) != 0 ||
        ::getsockname(socket_, generic, &length) != 0) {
      throw Error("cannot listen on loopback");
    }
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::thread([this] {
      for (int client = 0; (client = ::accept(socket_, nullptr, nullptr)) >= 0; ::close(client)) answer(client);
    });
  }
  ~HttpServer() {
    ::shutdown(socket_, SHUT_RDWR);
    thread_.join();
    ::close(socket_);
  }

  const std::string& url() const { return url_; }
  void serve(const std::string& path, File file) {
    const std::scoped_lock lock(mutex_);
    files_[path] = std::move(file);
  }
  /// The requests since the last call, as they came.
  std::string take_requests() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(requests_, "");
  }

 private:
  void answer(int client) {
    std::string request;
    for (char letter = 0; !request.ends_with("\r\n\r\n"); request += letter) {
      if (::read(client, &letter, 1) != 1) return;
    }
    const std::scoped_lock lock(mutex_);
    requests_ += request;
    const auto path = request.find('/');
    const auto found = files_.find(request.substr(path, request.find(' ', path) - path));
    std::string reply = "HTTP/1.0 404 Not Found\r\n\r\n";
    if (found != files_.end() && !found->second.refusals.empty()) {
      auto& refusals = found->second.refusals;
      reply = fmt::format("HTTP/1.0 {}\r\n\r\n{}", refusals.front(), found->second.refusal_body);
      refusals.erase(refusals.begin());
    } else if (found != files_.end() && !found->second.honours_head && request.starts_with("HEAD")) {
      reply = "HTTP/1.0 405 Method Not Allowed\r\n\r\n";
    } else if (found != files_.end()) {
      const auto& [body, headers, breaks_at, honours_ranges, honours_head, refusals, refusal_body] = found->second;
      const auto range = honours_ranges ? request.find("bytes=") : std::string::npos;
      const auto start = range == std::string::npos ? 0 : std::stoul(request.substr(range + 6));
      const int status = headers.starts_with("Location") ? 302 : (start == 0 ? 200 : (start < body.size() ? 206 : 416));
      reply = fmt::format("HTTP/1.0 {} X\r\n{}Content-Length: {}\r\n\r\n", status, headers,
                          body.size() - std::min(start, body.size()));
      if (request.starts_with("GET") && start < body.size()) reply += body.substr(0, breaks_at).substr(start);
    }
    ::send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
  }

  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string url_;
  std::mutex mutex_;
  std::map<std::string, File> files_;
  std::string requests_;
  std::thread thread_;
};

}  // namespace wsol::test
