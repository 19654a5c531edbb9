#include "wsol/fetch/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <memory>
#include <vector>

#include "web_page.hpp"
#include "wsol/core/delimited.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/raw_file.hpp"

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

constexpr std::size_t max_member_path_bytes = 4096;

/// As ArchiveMember::link.
std::optional<std::string> link_target(archive_entry* entry) {
  fs::path target;
  if (const char* hard = archive_entry_hardlink(entry)) {
    target = hard;
  } else if (const char* symbolic = archive_entry_symlink(entry)) {
    target = fs::path(archive_entry_pathname(entry)).parent_path() / symbolic;
  } else {
    return std::nullopt;
  }
  target = target.lexically_normal();
  return is_contained(target.native()) ? target.native() : "";
}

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
      if (path == nullptr || !is_contained(path)) continue;
      if (std::strlen(path) > max_member_path_bytes) {
        throw InputError("{} holds a path that is too long: the limit is {} bytes", name_, max_member_path_bytes);
      }
      ArchiveMember member{.path = fs::path(path).lexically_normal(), .link = link_target(entry)};
      if (member.link) return member;
      if (archive_entry_filetype(entry) != AE_IFREG) continue;
      member.size = archive_entry_size(entry);
      is_encrypted_ = archive_entry_is_encrypted(entry) != 0;
      if (is_tar() && archive_filter_code(handle_.get(), 0) == ARCHIVE_FILTER_NONE &&
          archive_entry_sparse_count(entry) == 0) {
        const auto position = archive_filter_bytes(handle_.get(), 0);
        if (member.size > length_ - position) throw damage(fmt::format("it ends within {}", path).c_str());
        member.offset = start_ + position;
      }
      member.read = [this, size = member.size] { return read_member(size); };
      return member;
    }
  }

  /// After the last member. libarchive takes a tar that stops between two members for whole.
  void check_end() const {
    constexpr std::int64_t tar_block = 512;
    if (is_tar() && archive_filter_bytes(handle_.get(), 0) - archive_read_header_position(handle_.get()) < tar_block) {
      throw damage("it lacks the mark that ends a tar");
    }
  }

  /// Decompresses the present member without keeping it, which tests its checksum.
  void check_member() {
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    int status = ARCHIVE_OK;
    while (status == ARCHIVE_OK) status = archive_read_data_block(handle_.get(), &block, &size, &offset);
    if (status != ARCHIVE_EOF) throw unreadable_member();
  }

 private:
  bool is_tar() const { return (archive_format(handle_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR; }

  InputError damage(const char* reason) const {
    return InputError("{} is cut short or damaged ({}); download it again", name_,
                      reason != nullptr ? reason : "unreadable");
  }

  InputError unreadable_member() const {
    if (is_encrypted_) return InputError("{} needs a password; unpack it, and use the folder", name_);
    // libarchive has no code for this fault. Its name for the format ends in the member's method, such as
    // "(deflation)".
    const char* reason = archive_error_string(handle_.get());
    if (reason == nullptr || !std::string_view(reason).starts_with("Unsupported ZIP compression"))
      return damage(reason);
    const std::string_view format = archive_format_name(handle_.get());
    const auto method = format.ends_with("(deflation-64-bit)") ? "Deflate64, as Windows does for large files" : format;
    return InputError(
        "{} is compressed with {}, which cannot be read here; unpack it with unzip or 7z, and use the folder", name_,
        method);
  }

  std::string read_member(std::int64_t size) {
    std::string bytes(size + 1, '\0');  // Asking for more makes libarchive reach the member's end and its checksum.
    if (is_encrypted_ || archive_read_data(handle_.get(), bytes.data(), bytes.size()) != size)
      throw unreadable_member();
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
  bool is_encrypted_ = false;  ///< The present member.
  Utf8Names names_;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
};

RawFile open_archive(const fs::path& path, const std::string& name) {
  RawFile file(path);
  const auto head = file.read(0, std::min<std::int64_t>(file.size(), 512));
  if (head.empty()) throw InputError("{} is empty; download it again", name);
  if (head.find('\0') == std::string::npos && head.find('<') != std::string::npos) {
    throw InputError("{} is a web page (HTML), not an archive: {}", name,
                     explain_web_page(file.read(0, std::min<std::int64_t>(file.size(), max_web_page_bytes))));
  }
  return file;
}

}  // namespace

void check_archive_is_whole(const fs::path& path, const std::string& name) {
  const auto file = open_archive(path, name);
  Reader reader(file, 0, file.size(), name);
  while (const auto member = reader.next()) {
    if (!member->link && !member->offset) reader.check_member();
  }
  reader.check_end();
}

std::string follow_links(std::string path, const std::map<std::string, std::string>& target_of_link) {
  constexpr int most_links = 40;  // As Linux follows.
  for (int followed = 0; followed < most_links; ++followed) {
    // The first part of the path that is a link may be a folder.
    auto link = target_of_link.end();
    std::size_t length = 0;
    while (link == target_of_link.end() && length < path.size()) {
      length = std::min(path.find('/', length + 1), path.size());
      link = target_of_link.find(path.substr(0, length));
    }
    if (link == target_of_link.end()) return path;
    if (link->second.empty()) break;
    path = (fs::path(link->second + path.substr(length))).lexically_normal();
  }
  return "";
}

void scan_archive(const fs::path& path, const std::function<void(const ArchiveMember&)>& visit,
                  const std::function<bool(const std::string&)>& enters) {
  const auto file = open_archive(path, path);
  Reader outer(file, 0, file.size(), path);
  while (const auto member = outer.next()) {
    if (!member->offset || !member->path.ends_with(".tar")) {
      visit(*member);
    } else if (!enters || enters(fs::path(member->path).stem())) {
      Reader inner(file, *member->offset, member->size, fmt::format("{} in {}", member->path, path));
      while (auto nested = inner.next()) {
        const auto folder = fs::path(member->path).replace_extension();
        nested->path = folder / nested->path;
        if (nested->link && !nested->link->empty()) nested->link = folder / *nested->link;
        visit(*nested);
      }
    }
  }
  outer.check_end();
}

}  // namespace wsol
