#pragma once

#include <optional>
#include <span>

#include "wsol/core/files.hpp"
#include "wsol/lists/string_table.hpp"
#include "wsol/shards/split.hpp"

namespace wsol::prediction {

/// In a folder that `predict` filled with pictures, which are not taken for images to predict on.
inline constexpr const char* overlay_mark = ".predicted";

/// The images to predict on. Any thread may read them.
class ImageSet {
 public:
  explicit ImageSet(Split split) : split_(std::move(split)) {}
  /// The images under `folder`, sorted by path, as the root sees them. Collective.
  ImageSet(fs::path folder, const Communicator& group);

  std::int64_t size() const { return split_ ? split_->size() : names_.size(); }
  /// The path under the folder, or the id.
  std::string_view name(std::int64_t image) const { return split_ ? split_->id(image) : names_[image]; }
  /// Null for a folder.
  const Split* split() const { return split_ ? &*split_ : nullptr; }
  /// As Split::read_pixels. Returns the image's own size, and throws an InputError if it cannot be read.
  ImageSize read(std::int64_t image, int side, std::span<std::uint8_t> rgb) const;

 private:
  std::optional<Split> split_;
  fs::path folder_;
  StringTable names_;
};

}  // namespace wsol::prediction
