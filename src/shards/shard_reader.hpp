#pragma once

#include "wsol/core/raw_file.hpp"
#include "wsol/shards/shards.hpp"

namespace wsol {

/// One open shard. Reads go past the HDF5 library and its lock, and each is checked against the index.
class ShardReader {
 public:
  /// `index` must outlive the reader.
  ShardReader(const ShardIndex& index, std::int64_t shard, const fs::path& folder);

  const RawFile& file() const { return file_; }
  /// Whether this is the file that the index was made from, and not cut short.
  bool has_expected_seal() const { return file_.stored_seal() == entry_.seal; }

  /// `image` counts from the start of the split.
  std::int64_t image_bytes(std::int64_t image) const;
  void read_image(std::int64_t image, std::span<std::byte> bytes) const;
  TruthMask read_mask(std::int64_t image) const;

 private:
  void read(std::int64_t offset, std::span<std::byte> bytes, std::uint64_t expected, std::int64_t image) const;

  const ShardIndex& index_;
  const ShardEntry& entry_;
  std::int64_t first_image_;
  RawFile file_;
};

}  // namespace wsol
