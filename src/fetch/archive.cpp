#include "wsol/fetch/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <memory>
#include <vector>

#include "wsol/core/delimited.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

/// While it lives, libarchive gives this thread names in UTF-8. In the C locale it would give no name with an accent.
class Utf8Names {
 public:
  Utf8Names() = default;
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() { ::uselocale(earlier_); }

 private:
  static locale_t utf8() {
    static const locale_t locale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }
  locale_t earlier_ = ::uselocale(utf8());
};

/// An archive that is a stretch of a file, so that an inner tar is read in place.
class Reader {
 public:
  Reader(const RawFile& file, std::int64_t start, std::int64_t length, std::string name)
      : file_(file), start_(start), length_(length), name_(std::move(name)) {
    archive_read_support_filter_gzip(handle_.get());
    archive_read_support_format_tar(handle_.get());
    archive_read_support_format_zip_seekable(handle_.get());
    archive_read_set_callback_data(handle_.get(), this);
    archive_read_set_read_callback(handle_.get(), read_block);
    archive_read_set_seek_callback(handle_.get(), seek);
    archive_read_set_skip_callback(handle_.get(), [](archive* handle, void* self, la_int64_t count) {
      const auto before = static_cast<Reader*>(self)->position_;
      return seek(handle, self, count, SEEK_CUR) - before;
    });
    if (archive_read_open1(handle_.get()) < ARCHIVE_WARN) throw damage(archive_error_string(handle_.get()));
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  std::optional<ArchiveMember> next() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(handle_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw damage(archive_error_string(handle_.get()));
      const char* path = archive_entry_pathname(entry);
      if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr || path == nullptr ||
          !is_contained(path)) {
        continue;
      }
      ArchiveMember member{fs::path(path).lexically_normal(), archive_entry_size(entry)};
      if ((archive_format(handle_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
          archive_filter_code(handle_.get(), 0) == ARCHIVE_FILTER_NONE && archive_entry_sparse_count(entry) == 0) {
        const auto position = archive_filter_bytes(handle_.get(), 0);
        if (member.size > length_ - position) throw damage(fmt::format("it ends within {}", path).c_str());
        member.offset = start_ + position;
      }
      member.read = [this, size = member.size] { return read_member(size); };
      return member;
    }
  }

 private:
  InputError damage(const char* reason) const {
    return InputError("{} is cut short or damaged ({}); download it again", name_,
                      reason != nullptr ? reason : "unreadable");
  }

  std::string read_member(std::int64_t size) {
    std::string bytes(size + 1, '\0');  // Asking for more makes libarchive reach the member's end and its checksum.
    if (archive_read_data(handle_.get(), bytes.data(), bytes.size()) != size)
      throw damage(archive_error_string(handle_.get()));
    bytes.pop_back();
    return bytes;
  }

  static la_ssize_t read_block(archive* handle, void* data, const void** block) {
    auto& self = *static_cast<Reader*>(data);
    const auto length = std::min(self.block_bytes_, self.length_ - self.position_);
    try {
      self.block_ = self.file_.read(self.start_ + self.position_, length);
    } catch (const std::exception& error) {
      archive_set_error(handle, EIO, "%s", error.what());
      return ARCHIVE_FATAL;
    }
    self.position_ += length;
    self.block_bytes_ = std::min<std::int64_t>(2 * self.block_bytes_, 1 << 20);
    *block = self.block_.data();
    return length;
  }

  static la_int64_t seek(archive* /*handle*/, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<Reader*>(data);
    const std::int64_t from = whence == SEEK_END ? self.length_ : (whence == SEEK_CUR ? self.position_ : 0);
    self.block_bytes_ = header_bytes;
    return self.position_ = from + std::clamp<std::int64_t>(offset, -from, self.length_ - from);
  }

  /// Reads start small after a skip, so that listing a tar reads its headers and little else.
  static constexpr std::int64_t header_bytes = 2048;
  const RawFile& file_;
  std::int64_t start_;
  std::int64_t length_;
  std::string name_;
  std::int64_t position_ = 0;
  std::int64_t block_bytes_ = header_bytes;
  std::string block_;
  Utf8Names names_;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
};

}  // namespace

void check_is_archive(const fs::path& path, const std::string& name) {
  const RawFile file(path);
  const auto head = lowercase(file.read(0, std::min<std::int64_t>(file.size(), 512)));
  if (head.empty()) throw InputError("{} is empty; download it again", name);
  if (head.find('\0') == std::string::npos && head.find('<') != std::string::npos) {
    throw InputError("{} is a web page (HTML), not an archive: the server sent an error or a login page in its place",
                     name);
  }
  Reader(file, 0, file.size(), name).next();
}

void scan_archive(const fs::path& path, const std::function<void(const ArchiveMember&)>& visit,
                  const std::function<bool(const std::string&)>& enters) {
  check_is_archive(path, path);
  const RawFile file(path);
  Reader outer(file, 0, file.size(), path);
  while (const auto member = outer.next()) {
    if (!member->offset || !member->path.ends_with(".tar")) {
      visit(*member);
    } else if (!enters || enters(fs::path(member->path).stem())) {
      Reader inner(file, *member->offset, member->size, fmt::format("{} in {}", member->path, path));
      while (auto nested = inner.next()) {
        nested->path = fs::path(member->path).replace_extension() / nested->path;
        visit(*nested);
      }
    }
  }
}

}  // namespace wsol
