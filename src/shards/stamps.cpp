#include "stamps.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <unordered_set>

#include "wsol/core/digest.hpp"
#include "wsol/core/parallel.hpp"

namespace wsol {
namespace {

constexpr std::int64_t sample_size = 8192;

/// Returns whether the file is there.
bool add_status(Digest& digest, const std::string& path) {
  struct stat status{};
  const bool is_there = ::stat(path.c_str(), &status) == 0;
  digest.add_all(std::array<std::int64_t, 6>{status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                             status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                                             static_cast<std::int64_t>(status.st_ino)});
  return is_there;
}

class Stamper {
 public:
  Stamper(const SplitLocation& location, FileKind kind)
      : paths_(location), kind_(kind), has_folder_(is_present(paths_.folder(kind))) {
    const auto archives = location.archives();
    if (archives.empty()) return;
    Digest digest;
    for (const auto& archive : archives) add_status(digest, archive.path);
    add_status(digest, paths_.mapping_file());
    archives_stamp_ = digest.value();
  }

  std::uint64_t stamp(const std::vector<std::string_view>& files) const {
    if (files.empty()) return empty_stamp;
    if (!has_folder_) return archives_stamp_;
    Digest digest;
    std::size_t found = 0;
    for (const auto file : files) {
      if (add_status(digest, paths_.in_folder(kind_, file))) ++found;
    }
    if (found == 0) return archives_stamp_;
    if (found < files.size()) digest.add(archives_stamp_);
    return digest.value();
  }

 private:
  FilePaths paths_;
  FileKind kind_;
  bool has_folder_;
  std::uint64_t archives_stamp_ = absent_stamp;
};

/// In the order of the list. A split with a folder for each image gives only its first ones.
std::vector<std::string_view> folders_of(const StringTable& ids) {
  constexpr std::size_t most_folders = 50'000;
  std::vector<std::string_view> folders;
  std::unordered_set<std::string_view> seen;
  for (std::int64_t image = 0; image < ids.size() && folders.size() < most_folders; ++image) {
    const auto slash = ids[image].rfind('/');
    const auto folder = slash == std::string_view::npos ? "." : ids[image].substr(0, slash);
    if (!folders.empty() && folder == folders.back()) continue;
    if (seen.insert(folder).second) folders.push_back(folder);
  }
  return folders;
}

}  // namespace

std::vector<std::uint64_t> stamp_shards(const SplitLocation& location, const ShardIndex& index, FileKind kind) {
  constexpr int threads = 16;  // They wait for a file server, so they need no cores.
  const Stamper stamper(location, kind);
  std::vector<std::uint64_t> stamps(index.shards.size());
  parallel_for(std::ssize(stamps), threads, [&](std::int64_t shard, int /*worker*/) {
    stamps[shard] = stamper.stamp(listed_files(index, shard, kind));
  });
  return stamps;
}

std::uint64_t stamp_sample(const SplitLocation& location, const ShardIndex& index) {
  const auto& ids = index.lists.ids;
  const auto count = std::min(sample_size, ids.size());
  std::vector<std::string_view> sample(count);
  for (std::int64_t i = 0; i < count; ++i) sample[i] = ids[i * ids.size() / count];
  const Stamper stamper(location, FileKind::image);
  const auto of_files = stamper.stamp(sample);
  if (of_files == absent_stamp) return absent_stamp;
  return Digest().add(of_files).add(stamper.stamp(folders_of(ids))).value();
}

bool matches_first_release_stamps(const SplitLocation& location, const ShardIndex& index) {
  for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) {
    const auto [first, end] = index.images_of(shard);
    const auto count = std::min(end - first, sample_size / std::ssize(index.shards));
    Digest digest;
    for (auto image = first; image < first + count; ++image) {
      std::error_code absent;
      digest.add(fs::file_size(location.images / index.lists.ids[image], absent));
    }
    if (digest.value() != index.shards[shard].image_stamp) return false;
  }
  return true;
}

}  // namespace wsol
