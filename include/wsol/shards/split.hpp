#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/image_size.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/lists/truth_kind.hpp"
#include "wsol/metrics/class_mask.hpp"
#include "wsol/metrics/types.hpp"
#include "wsol/shards/options.hpp"
#include "wsol/shards/split_origin.hpp"

namespace wsol {

/// The images of one split, or a selection of them, in list order. A handle that is cheap to copy, and that any
/// number of threads may read at once.
class Split {
 public:
  const std::string& dataset() const;  ///< The canonical name.
  const std::string& name() const;     ///< "train", "val" or "test".
  std::int64_t size() const;
  TruthKind truth_kind() const;
  /// The benchmark's number for its own datasets. For others, one more than the highest label in any split.
  int class_count() const;
  /// Whether these are exactly the images, labels and truth of the benchmark's split. False for any selection.
  bool is_official() const;
  /// A digest of the ids, labels and truth in their order, which tells whether two results are of the same images.
  std::uint64_t fingerprint() const;
  /// A digest of the image files' bytes in their order, whatever the storage. With fingerprint() it covers all that a
  /// model is given. It is unknown without SplitRequest::side, and for resized shards of the first release until they
  /// have been compared with their images.
  std::optional<std::uint64_t> image_fingerprint() const;
  /// By label. Empty if they are unknown.
  const std::vector<std::string>& class_names() const;
  const SplitOrigin& origin() const;
  /// Whether the lists allow an image several.
  bool has_several_classes() const;
  bool has_class_masks() const;

  std::string_view id(std::int64_t image) const;
  /// Ascending, and at least one.
  std::span<const std::int32_t> labels(std::int64_t image) const;
  /// The first of them.
  int label(std::int64_t image) const { return labels(image).front(); }
  /// The name under which the map of that label is stored: the id, or with several classes "<label>/<id>".
  std::string map_name(std::int64_t image) const;
  /// The checksum of the image's file, which its copies share. Unknown where image_fingerprint() is.
  std::optional<std::uint64_t> content(std::int64_t image) const;
  /// Of the image's file. Needs SplitRequest::side, boxes or class masks.
  ImageSize image_size(std::int64_t image) const;
  /// The true boxes of all its labels, or of one, scaled to `map_side`. Needs TruthKind::boxes.
  std::vector<Box> boxes(std::int64_t image, std::optional<int> label = {}) const;
  /// The same in the image's own pixels.
  std::vector<std::array<double, 4>> exact_boxes(std::int64_t image, std::optional<int> label = {}) const;
  /// Likewise. Needs TruthKind::masks.
  TruthMask mask(std::int64_t image, std::optional<int> label = {}) const;
  ClassMask class_mask(std::int64_t image) const;
  /// Writes the image, resized as the protocol says, as `side` x `side` x 3 bytes of RGB. Needs SplitRequest::side.
  void read_pixels(std::int64_t image, int side, std::span<std::uint8_t> rgb) const;

  /// Those images, in that order.
  Split select(std::vector<std::int64_t> images) const;
  /// Each image once for each of its labels, as if it had only that one. It is for reading: a result or a record is of
  /// whole images.
  Split by_class() const;
  /// Of those, the ones that have truth. They are in the order of a result's outcomes.
  Split scored_classes() const;

  struct Contents;
  explicit Split(std::shared_ptr<const Contents> contents);

 private:
  /// The image's place in the whole split.
  std::int64_t place(std::int64_t image) const;

  /// `label`, or else the only one that by_class left the image.
  std::optional<int> label_in_view(std::int64_t image, std::optional<int> label) const;

  std::shared_ptr<const Contents> contents_;
  std::shared_ptr<const std::vector<std::int64_t>> selection_;
  std::shared_ptr<const std::vector<std::int32_t>> only_labels_;  ///< For each of `selection_`, after by_class.
};

struct SplitRequest {
  std::string name;
  /// The size at which pixels will be read. 0 asks for labels and truth alone, which needs no image files.
  int side = 0;
  /// Only the proxy training set.
  bool proxy = false;
};

/// Opens a split's shards, first packing them if they are missing or their sources have changed. Ranks share that
/// work, and all of them throw the same error if it fails. Collective.
Split open_split(const DataOptions& options, const SplitRequest& request, const Communicator& group);

/// As open_split, but nothing is written. If no shards agree with the sources, it reads the files themselves, and each
/// rank reads them all once for their checksums. Collective.
Split read_split(const DataOptions& options, const SplitRequest& request, const Communicator& group);

/// Whether the split has lists, or shards that may be used alone. A split without lists in a dataset that has some has
/// been removed, whatever shards it left.
bool has_split(const DataOptions& options, const std::string& name);

/// A seeded draw of `per_class` images of each class, in list order; 0 keeps all. A class with fewer gives what it has,
/// with a warning.
Split sample_per_class(const Split& split, int per_class, std::uint64_t seed);

}  // namespace wsol
