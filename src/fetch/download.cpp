#include "wsol/fetch/download.hpp"

#include <algorithm>
#include <optional>

#include "request.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

/// One request for what `part` lacks. It only writes bytes at their own offsets, so jobs may share a part.
class Transfer {
 public:
  Transfer(const std::string& url, const std::string& bearer_token, const fs::path& part, fs::path version_file)
      : url_(url),
        request_(url, bearer_token),
        file_(part, RawFile::Mode::write),
        version_file_(std::move(version_file)) {}

  /// Whether the part is now whole. Throws unless another try is worth it.
  bool run() {
    const auto had = file_.size();
    // Asking again for the last byte keeps the range valid when the part is already whole.
    position_ = std::max<std::int64_t>(had - 1, 0);
    if (position_ > 0) request_.set(CURLOPT_RANGE, fmt::format("{}-", position_).c_str());
    request_.set(CURLOPT_WRITEDATA, this);
    request_.set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    const bool is_whole = request_.perform();
    if (failure_) std::rethrow_exception(failure_);
    if (is_outdated_ || (had > 1 && request_.status() == 416)) {
      fs::remove(file_.path());
      return false;
    }
    if (is_whole && position_ < file_.size()) fs::resize_file(file_.path(), position_);
    if (!is_whole && file_.size() <= had) throw request_.failure();
    return is_whole;
  }

 private:
  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* data) {
    auto& self = *static_cast<Transfer*>(data);
    try {
      if (!self.progress_) self.begin();
      if (self.is_outdated_) return 0;
      self.file_.write(self.position_, std::as_bytes(std::span(bytes, count)));
      const auto before = std::exchange(self.position_, self.position_ + count);
      self.progress_->advance((self.position_ / megabyte) - (before / megabyte));
      return count;
    } catch (...) {
      self.failure_ = std::current_exception();
      return 0;
    }
  }

  void begin() {
    if (lowercase(request_.header("content-type")).starts_with("text/html")) {
      throw InputError("{} gave a web page (HTML), not the file: the link has moved, or needs a login", url_);
    }
    const auto version = request_.header("etag").empty() ? request_.header("last-modified") : request_.header("etag");
    is_outdated_ = position_ > 0 && fs::exists(version_file_) && read_file(version_file_) != version;
    if (request_.status() != 206) position_ = 0;
    write_file(version_file_, version);
    const auto length = static_cast<std::int64_t>(parse_number(request_.header("content-length")).value_or(0));
    progress_.emplace("downloading", (position_ + length) / megabyte, "MB", position_ / megabyte);
  }

  static constexpr std::int64_t megabyte = 1'000'000;
  std::string url_;
  Request request_;
  RawFile file_;
  fs::path version_file_;  ///< Tells whether the file on the server is still the one that the part is of.
  std::int64_t position_ = 0;
  bool is_outdated_ = false;
  std::optional<Progress> progress_;
  std::exception_ptr failure_;
};

}  // namespace

void download(const std::string& url, const fs::path& path, const std::function<void(const fs::path&)>& check,
              const std::string& bearer_token) {
  constexpr int most_tries = 50;
  const fs::path part = path.string() + ".part";
  const fs::path version_file = path.string() + ".part-version";
  const bool existed = fs::exists(path);
  fs::create_directories(fs::absolute(path).parent_path());
  bool is_whole = false;
  std::error_code gone;
  try {
    for (int tries = 0; tries < most_tries && !is_whole; ++tries)
      is_whole = Transfer(url, bearer_token, part, version_file).run();
    if (!is_whole) throw InputError("the download of {} keeps breaking off; run this again to go on with it", url);
    fs::remove(version_file, gone);
    check(part);
    publish(path, [&](const fs::path& temporary) { fs::rename(part, temporary); });
  } catch (const std::exception&) {
    if (is_whole || fs::file_size(part, gone) == 0) fs::remove(part, gone);
    if (existed || !fs::exists(path)) throw;  // Otherwise another job has finished the same download.
  }
}

std::map<std::string, std::string> fetch_headers(const std::string& url, const std::string& bearer_token) {
  Request request(url, bearer_token);
  request.set(CURLOPT_NOBODY, 1L);
  // Storage behind a redirect, and some mirrors, refuse HEAD. A file that is truly absent then fails to download.
  if (!request.perform() && (request.status() < 400 || request.is_server_busy())) throw request.failure();
  return request.headers();
}

}  // namespace wsol
