#include "shard_reader.hpp"

#include "shard_format.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"

namespace wsol {

ShardReader::ShardReader(const ShardIndex& index, std::int64_t shard, const fs::path& folder)
    : index_(index),
      entry_(index.shards[shard]),
      first_image_(index.images_of(shard).first),
      file_(folder / index.shard_name(shard)) {}

std::int64_t ShardReader::image_bytes(std::int64_t image) const {
  return index_.image_ends[image] - (image == first_image_ ? 0 : index_.image_ends[image - 1]);
}

void ShardReader::read_image(std::int64_t image, std::span<std::byte> bytes) const {
  read(entry_.images_offset + index_.image_ends[image] - image_bytes(image), bytes, index_.image_checksums[image],
       image);
}

TruthMask ShardReader::read_mask(std::int64_t image) const {
  TruthMask mask(map_pixels);
  read(entry_.masks_offset + ((image - first_image_) * map_pixels), std::as_writable_bytes(std::span(mask)),
       index_.mask_checksums[image], image);
  return mask;
}

void ShardReader::read(std::int64_t offset, std::span<std::byte> bytes, std::uint64_t expected,
                       std::int64_t image) const {
  file_.read(offset, bytes);
  if (checksum(bytes) != expected) {
    throw InputError("{} is damaged: the checksum of {} is wrong; {}", file_.path(), index_.lists.ids[image],
                     damage_remedy);
  }
}

}  // namespace wsol
