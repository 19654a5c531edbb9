#include "wsol/fetch/download.hpp"

#include <algorithm>
#include <optional>

#include "request.hpp"
#include "web_page.hpp"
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
      : request_(url, bearer_token), file_(part, RawFile::Mode::write), version_file_(std::move(version_file)) {}

  /// Whether the part is now whole. Throws unless another try is worth it.
  bool run() {
    const auto had = file_.size();
    // Asking again for the last byte keeps the range valid when the part is already whole.
    position_ = std::max<std::int64_t>(had - 1, 0);
    if (position_ > 0) request_.set(CURLOPT_RANGE, fmt::format("{}-", position_).c_str());
    const bool is_whole = request_.perform([this](std::string_view bytes) { return receive(bytes); });
    if (request_.status() < 400 && request_.is_web_page()) {
      if (confirmation()) return false;
      throw request_.failure();
    }
    if (is_outdated_ || (had > 1 && request_.status() == 416)) {
      fs::remove(file_.path());
      return false;
    }
    if (is_whole && position_ < file_.size()) fs::resize_file(file_.path(), position_);
    if (!is_whole && file_.size() <= had) throw request_.failure();
    return is_whole;
  }

  /// Where to ask instead, if the server wants the download confirmed.
  std::optional<std::string> confirmation() const { return confirmed_address(request_.page(), request_.final_url()); }
  InputError failure() const { return request_.failure(); }

 private:
  bool receive(std::string_view bytes) {
    if (!progress_) begin();
    if (is_outdated_) return false;
    file_.write(position_, std::as_bytes(std::span(bytes)));
    const auto before = std::exchange(position_, position_ + bytes.size());
    progress_->advance((position_ / megabyte) - (before / megabyte));
    return true;
  }

  void begin() {
    const auto version = request_.header("etag").empty() ? request_.header("last-modified") : request_.header("etag");
    is_outdated_ = position_ > 0 && fs::exists(version_file_) && read_file(version_file_) != version;
    if (request_.status() != 206) position_ = 0;
    write_file(version_file_, version);
    const auto length = static_cast<std::int64_t>(parse_number(request_.header("content-length")).value_or(0));
    progress_.emplace("downloading", (position_ + length) / megabyte, "MB", position_ / megabyte);
  }

  static constexpr std::int64_t megabyte = 1'000'000;
  Request request_;
  RawFile file_;
  fs::path version_file_;  ///< Tells whether the file on the server is still the one that the part is of.
  std::int64_t position_ = 0;
  bool is_outdated_ = false;
  std::optional<Progress> progress_;
};

void complete_part(std::string url, std::string bearer_token, const fs::path& part, const fs::path& version_file) {
  constexpr int most_tries = 50;
  bool has_just_confirmed = false;
  for (int tries = 0; tries < most_tries; ++tries) {
    Transfer transfer(url, bearer_token, part, version_file);
    if (transfer.run()) return;
    const auto confirmation = transfer.confirmation();
    if (confirmation && has_just_confirmed) throw transfer.failure();
    has_just_confirmed = confirmation.has_value();
    if (confirmation) {
      url = *confirmation;
      bearer_token.clear();  // The page may name any host.
    }
  }
  throw InputError("the download of {} keeps breaking off; run this again to go on with it", url);
}

}  // namespace

void download(const std::string& url, const fs::path& path, const std::function<void(const fs::path&)>& check,
              const std::string& bearer_token) {
  const fs::path part = path.string() + ".part";
  const fs::path version_file = path.string() + ".part-version";
  const bool existed = fs::exists(path);
  fs::create_directories(fs::absolute(path).parent_path());
  bool is_whole = false;
  std::error_code gone;
  try {
    complete_part(url, bearer_token, part, version_file);
    is_whole = true;
    fs::remove(version_file, gone);
    check(part);
    publish(path, [&](const fs::path& temporary) { fs::rename(part, temporary); });
  } catch (const std::exception&) {
    if (is_whole || fs::file_size(part, gone) == 0) fs::remove(part, gone);
    if (existed || !fs::exists(path)) throw;  // Otherwise another job has finished the same download.
  }
}

}  // namespace wsol
