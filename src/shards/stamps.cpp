#include "stamps.hpp"

#include <sys/stat.h>

#include "sharing.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/parallel.hpp"

namespace wsol {
namespace {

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
      bool is_there = add_status(digest, paths_.in_folder(kind_, file));
      if (const auto archive = archive_named_in(file); !is_there && !archive.empty()) {
        const auto path = paths_.folder(kind_) / archive;
        is_there = is_file(path) && add_status(digest, path);
      }
      if (is_there) ++found;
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

}  // namespace

std::vector<std::uint64_t> stamp_shards(const SplitLocation& location, const ShardIndex& index, FileKind kind,
                                        const Communicator& group) {
  constexpr int threads = 16;                             // They wait for a file server, so they need no cores.
  std::vector<std::int64_t> stamps(index.shards.size());  // Each rank fills in its own, and a sum joins them.
  group.together([&] {
    const Stamper stamper(location, kind);
    const auto own = share_of_rank(all_shards(index), group);
    parallel_for(std::ssize(own), threads, [&](std::int64_t place, int /*worker*/) {
      stamps[own[place]] = static_cast<std::int64_t>(stamper.stamp(listed_files(index, own[place], kind)));
    });
  });
  group.all_reduce(stamps);
  return {stamps.begin(), stamps.end()};
}

}  // namespace wsol
