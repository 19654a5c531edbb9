#include "other_indexes.hpp"

#include "shard_format.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/log.hpp"

namespace wsol {

IndexSummary::IndexSummary(const ShardIndex& index)
    : storage(index.storage),
      truth(Digest()
                .add(index.lists_digest)
                .add(index.class_count)
                .add_all(index.mask_checksums)
                .add_all(index.class_runs.bytes)
                .value()) {
  if (!index.checksums_of_files().empty()) images = Digest().add_all(index.checksums_of_files()).value();
}

void retire_other_indexes(const fs::path& folder, const IndexSummary& current, ImagesAtHand images) {
  std::error_code gone;  // Another job may be doing the same.
  for (const auto& path : find_set_aside(folder)) {
    if (images != ImagesAtHand::no || path == set_aside_path(folder, current.storage)) fs::remove(path, gone);
  }
  for (const auto& path : find_indexes(folder)) {
    if (path == index_path(folder, current.storage)) continue;
    try {
      const IndexSummary other(read_index(path));
      const bool has_images = other.storage.kind != Storage::Kind::truth;
      bool images_differ = has_images && images == ImagesAtHand::changed;
      if (other.images && current.images) images_differ = other.images != current.images;
      if (other.truth == current.truth && !images_differ) continue;
      if (has_images && images == ImagesAtHand::no) {
        fs::rename(path, set_aside_path(folder, other.storage), gone);
      } else {
        fs::remove(path, gone);
      }
    } catch (const InputError& error) {
      log::warn("{}", error.what());
    }
  }
}

void set_aside_removed_splits(const SplitLocation& location) {
  for (const char* name : split_names) {
    const SplitLocation other(location.options, name);
    if (!other.is_removed()) continue;
    for (const auto& path : find_indexes(other.shards)) {
      try {
        const auto index = read_index(path);
        const auto& packed_from = index.roots.metadata_root;
        if (!packed_from.empty() && packed_from != other.roots().metadata_root) continue;
        std::error_code read_only;
        fs::rename(path, set_aside_path(other.shards, index.storage), read_only);
      } catch (const InputError& error) {
        log::warn("{}", error.what());
      }
    }
  }
}

}  // namespace wsol
