#pragma once

#include <optional>
#include <ranges>
#include <span>

#include "wsol/core/files.hpp"
#include "wsol/images/draw.hpp"
#include "wsol/lists/string_table.hpp"
#include "wsol/shards/split.hpp"

namespace wsol::prediction {

/// In a folder that `predict` filled, whose files are taken neither for images to predict on nor for truth.
inline constexpr const char* prediction_mark = ".predicted";

/// Ranks take whole batches, so an image's batch, and with it its rounding, never depends on their number.
inline constexpr std::int64_t batch_size = 32;

struct LoadedBatch {
  std::int64_t index = 0;
  std::uint64_t stamp = 0;  ///< ImageSet::stamp, from before it was read.
  std::vector<std::uint8_t> pixels;
  std::vector<ImageSize> sizes;
  std::vector<std::string> errors;  ///< Empty for an image that was read. The others stay black.

  std::int64_t image(std::int64_t place) const { return (index * batch_size) + place; }
};

/// Changes when the file is written or removed.
std::uint64_t file_stamp(const fs::path& file);

/// The images to predict on. Those of a folder are turned upright, and those of a split stay as they are stored, which
/// is how its lists count pixels. Any thread may read them.
class ImageSet {
 public:
  explicit ImageSet(Split split) : split_(std::move(split)) {}
  /// The images under `folder`, sorted by path, as the root sees them. Collective.
  ImageSet(fs::path folder, const Communicator& group);

  std::int64_t size() const { return split_ ? split_->size() : names_.size(); }
  std::int64_t batch_count() const { return (size() + batch_size - 1) / batch_size; }
  auto images_of(std::int64_t batch) const {
    return std::views::iota(batch * batch_size, std::min((batch + 1) * batch_size, size()));
  }
  /// The path under the folder, or the id.
  std::string_view name(std::int64_t image) const { return split_ ? split_->id(image) : names_[image]; }
  /// A split's may be gone.
  fs::path file(std::int64_t image) const { return (split_ ? split_->origin().images.folder : folder_) / name(image); }
  /// Null for a folder.
  const Split* split() const { return split_ ? &*split_ : nullptr; }

  /// Changes with the batch's names, files and labels.
  std::uint64_t stamp(std::int64_t batch) const;
  /// Resized to `side` as Split::read_pixels does it.
  LoadedBatch load(std::int64_t batch, int side, int threads) const;
  /// To look at. `side` is as before.
  Picture picture(std::int64_t image, int side) const;

  /// Calls `work` for each of `batches` on one rank, which meanwhile loads its next. After each round of a batch a
  /// rank, the root `collect`s what they returned. Collective.
  void share_out(const std::string& task, const std::vector<std::int64_t>& batches, int side, int threads,
                 const std::function<std::string(const LoadedBatch&)>& work,
                 const std::function<void(std::int64_t batch, const std::string&)>& collect,
                 const Communicator& group) const;

 private:
  std::optional<Split> split_;
  fs::path folder_;
  StringTable names_;
};

}  // namespace wsol::prediction
