#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "wsol/core/delimited.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/image_size.hpp"
#include "wsol/lists/string_table.hpp"
#include "wsol/lists/truth_kind.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol {

inline constexpr std::array<const char*, 3> split_names{"train", "val", "test"};
inline constexpr int max_classes = 1'000'000;
/// The file that stands beside lists that were derived from ImageNet's images, and says so.
inline constexpr const char* derived_lists_note = "NOT_OFFICIAL.txt";

/// A list that a split may have besides the benchmark's.
inline constexpr const char* class_masks_file = "class_masks.txt";

/// x0, y0, x1 and y1 in an image's own pixels.
using Corners = std::array<double, 4>;

/// What the lists of one split say, column by column.
struct SplitLists {
  StringTable ids;
  std::vector<std::int32_t> labels;  ///< The lowest, where an image has several.
  std::vector<ImageSize> sizes;      ///< 0 x 0 where none is listed.
  TruthKind truth_kind = TruthKind::none;
  std::vector<std::uint64_t> truth_ends;  ///< Where each image's part of `boxes` or `mask_paths` ends.
  std::vector<Box> boxes;                 ///< In the image's own pixels.
  StringTable mask_paths;                 ///< For each image its ignore mask, which may be "", then any instances.
  std::vector<std::int64_t> proxy;        ///< The images of the proxy training set, if that is listed.
  /// `boxes` before they were truncated. Empty if no corner of the split has a fraction.
  std::vector<Corners> exact_boxes;

  // These are empty in lists of the benchmark's form, which has one class an image.
  std::vector<std::int32_t> all_labels;   ///< Each image's, ascending.
  std::vector<std::uint64_t> label_ends;  ///< Where each image's part of those ends.
  std::vector<std::int32_t> box_labels;
  StringTable class_masks;  ///< A path for each image, or none. Without boxes they are the truth too.

  std::int64_t size() const { return ids.size(); }
  /// Whether an image may have several.
  bool has_several_classes() const { return !label_ends.empty(); }
  bool has_class_masks() const { return class_masks.size() > 0; }
  bool has_mask_files() const { return truth_kind == TruthKind::masks || has_class_masks(); }
  /// Whether the truth is each image's own mask files, which make a TruthMask.
  bool has_binary_masks() const { return truth_kind == TruthKind::masks && !has_class_masks(); }
  std::span<const std::int32_t> labels_of(std::int64_t image) const;
  /// The start and end of the image's part of `boxes` or `mask_paths`.
  std::pair<std::int64_t, std::int64_t> truth_of(std::int64_t image) const;
  /// Adds an image of `other` at the end.
  void append(const SplitLists& other, std::int64_t image);
  /// Covers everything, in order.
  std::uint64_t digest() const;
  /// Covers the ids, labels and truth, whatever the order of the images.
  std::uint64_t unordered_digest() const;
};

/// The image's true boxes, or those of one of its classes.
std::vector<Corners> listed_boxes(const SplitLists& lists, std::int64_t image, std::optional<int> label = {});
/// The same on the grid of `map_side`.
std::vector<Box> scaled_boxes(const SplitLists& lists, std::int64_t image, std::optional<int> label = {});

/// A digest of some images' ids, labels and truth, in the order in which they are added. Results and checkpoints store
/// it, so it must never change.
class TruthFingerprint {
 public:
  /// `mask_checksum` is the checksum of the image's TruthMask, if the lists are of masks, or of its ClassMask's runs
  /// if they have those.
  void add(const SplitLists& lists, std::int64_t image, std::uint64_t mask_checksum = 0);
  std::uint64_t value() const { return digest_.value(); }

 private:
  Digest digest_;
};

/// Whether `folder`, such as metadata/CUB/test, holds a split's lists.
bool has_lists(const std::filesystem::path& folder);

/// Reads and checks the lists in `folder`. Labels must be below `class_count`. With `needs_truth` every image must have
/// truth; without it, truth that leaves out an image is dropped. Faults are InputErrors with file and line.
SplitLists read_lists(const std::filesystem::path& folder, int class_count, bool needs_truth);

/// Publishes the files that read_lists reads back.
void write_lists(const SplitLists& lists, const std::filesystem::path& folder);

/// One more than the highest label in any split under `dataset_folder`.
int count_listed_classes(const std::filesystem::path& dataset_folder);

/// A seeded draw of `quota(label, images)` images of each class, in list order. A class's draw does not depend on the
/// other classes.
std::vector<std::int64_t> draw_per_class(std::span<const std::int32_t> labels, std::uint64_t seed,
                                         std::string_view purpose,
                                         const std::function<std::int64_t(int, std::int64_t)>& quota);

/// A draw, always the same, of a tenth of each class, rounded up. It stands in for a proxy list that is absent.
std::vector<std::int64_t> draw_proxy(std::span<const std::int32_t> labels);

}  // namespace wsol
