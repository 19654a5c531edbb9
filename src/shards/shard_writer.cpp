#include "shard_writer.hpp"

#include <algorithm>

#include "shard_format.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/images/image.hpp"

namespace wsol {
namespace {

/// Sizes are known beforehand, so each thread writes its images straight to their places and nothing piles up.
class ShardWriter {
 public:
  struct HasBadFiles : std::exception {};

  ShardWriter(ShardTable table, const FileSource& source, int threads)
      : table_(std::move(table)),
        source_(source),
        threads_(threads),
        count_(table_.lists.size()),
        has_images_(table_.storage.kind != Storage::Kind::truth),
        has_masks_(table_.lists.has_binary_masks()),
        class_runs_(table_.lists.class_masks.size()),
        faults_(count_) {
    table_.image_ends.resize(has_images_ ? count_ : 0);
    table_.image_checksums.resize(has_images_ ? count_ : 0);
    table_.file_checksums.resize(table_.storage.kind == Storage::Kind::resized ? count_ : 0);
    table_.mask_checksums.resize(has_masks_ ? count_ : 0);
  }

  void write(const fs::path& path, Progress& progress) {
    const RawFile raw(path, RawFile::Mode::write);
    {
      Hdf5File file(path, Hdf5File::Mode::create);
      const auto images_offset = has_images_ ? reserve_images(file) : 0;
      const auto masks_offset = has_masks_ ? file.reserve("masks", {count_, map_side, map_side}) : 0;
      parallel_for(count_, threads_, [&](std::int64_t image, int /*worker*/) {
        if (has_images_ && faults_[image].empty())
          noting_fault(faults_[image], [&] { write_image(raw, images_offset, image); });
        if (has_masks_) write_mask(raw, masks_offset, image);
        if (!class_runs_.empty()) class_runs_[image] = source_.read_class_runs(table_.lists, image, faults_[image]);
        progress.advance(1);
      });
      if (!faults().empty()) throw HasBadFiles();
      for (const auto& runs : class_runs_) table_.class_runs.push_back(runs);
      write_table(file, table_);
      file.set_attribute("images_offset", images_offset);
      file.set_attribute("masks_offset", masks_offset);
      file.flush();
    }
    raw.seal();
  }

  FileFaults faults() const { return join_faults(faults_); }

 private:
  std::uint64_t reserve_images(Hdf5File& file) {
    const std::size_t side = table_.storage.side;
    auto& ends = table_.image_ends;
    parallel_for(count_, threads_, [&](std::int64_t image, int /*worker*/) {
      noting_fault(faults_[image], [&] {
        ends[image] = side > 0 ? 3 * side * side : source_.size(FileKind::image, table_.lists.ids[image]);
      });
    });
    for (std::size_t image = 1; image < count_; ++image) ends[image] += ends[image - 1];
    return side > 0 ? file.reserve("images", {count_, side, side, 3}) : file.reserve("images", {ends.back()});
  }

  void write_image(const RawFile& raw, std::uint64_t offset, std::int64_t image) {
    const auto origin = source_.origin(FileKind::image, table_.lists.ids[image]);
    auto bytes = source_.read(FileKind::image, table_.lists.ids[image]);
    const auto decoded = decode_image(bytes, origin);
    auto& listed = table_.lists.sizes[image];
    if (listed.width > 0 && listed != decoded.size) {
      throw InputError("{} is {}x{}, but image_sizes.txt says {}x{}: it is not the image that the lists describe",
                       origin, decoded.size.width, decoded.size.height, listed.width, listed.height);
    }
    listed = decoded.size;
    if (const int side = table_.storage.side; side > 0) {
      table_.file_checksums[image] = checksum(bytes);
      bytes.resize(std::size_t{3} * side * side);
      resize_image(decoded, side, {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()});
    }
    const auto start = image == 0 ? 0 : table_.image_ends[image - 1];
    if (start + bytes.size() != table_.image_ends[image]) throw InputError("{} changed while it was packed", origin);
    table_.image_checksums[image] = checksum(bytes);
    raw.write(offset + start, std::as_bytes(std::span(bytes)));
  }

  void write_mask(const RawFile& raw, std::uint64_t offset, std::int64_t image) {
    const auto mask = source_.read_mask(table_.lists, image, faults_[image]);
    table_.mask_checksums[image] = checksum(std::as_bytes(std::span(mask)));
    raw.write(offset + (image * map_pixels), std::as_bytes(std::span(mask)));
  }

  ShardTable table_;
  const FileSource& source_;
  int threads_;
  std::size_t count_;
  bool has_images_;
  bool has_masks_;
  std::vector<std::string> class_runs_;
  std::vector<FileFaults> faults_;
};

}  // namespace

SplitLists lists_of_shard(const ShardIndex& index, std::int64_t shard) {
  SplitLists lists;
  for (auto [image, end] = index.images_of(shard); image < end; ++image) lists.append(index.lists, image);
  return lists;
}

FileFaults write_shard(const fs::path& path, ShardTable table, const FileSource& source, int threads,
                       Progress& progress) {
  ShardWriter writer(std::move(table), source, threads);
  try {
    publish(path, [&](const fs::path& temporary) { writer.write(temporary, progress); });
  } catch (const ShardWriter::HasBadFiles&) {
    return writer.faults();
  }
  return {};
}

}  // namespace wsol
