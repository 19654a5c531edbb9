#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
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

/// x0, y0, x1 and y1 in an image's own pixels.
using Corners = std::array<double, 4>;

/// What the lists of one split say, column by column.
struct SplitLists {
  StringTable ids;
  std::vector<std::int32_t> labels;
  std::vector<ImageSize> sizes;  ///< 0 x 0 where none is listed.
  TruthKind truth_kind = TruthKind::none;
  std::vector<std::uint64_t> truth_ends;  ///< Where each image's part of `boxes` or `mask_paths` ends.
  std::vector<Box> boxes;                 ///< In the image's own pixels.
  StringTable mask_paths;                 ///< For each image its ignore mask, which may be "", then any instances.
  std::vector<std::int64_t> proxy;        ///< The images of the proxy training set, if that is listed.
  /// `boxes` before they were truncated. Empty if no corner of the split has a fraction.
  std::vector<Corners> exact_boxes;

  std::int64_t size() const { return ids.size(); }
  /// The start and end of the image's part of `boxes` or `mask_paths`.
  std::pair<std::int64_t, std::int64_t> truth_of(std::int64_t image) const;
  /// Adds an image of `other` at the end.
  void append(const SplitLists& other, std::int64_t image);
  /// Covers everything, in order.
  std::uint64_t digest() const;
  /// Covers the ids, labels and truth, whatever the order of the images.
  std::uint64_t unordered_digest() const;
};

/// The image's true boxes on the grid of `map_side`.
std::vector<Box> scaled_boxes(const SplitLists& lists, std::int64_t image);

/// A digest of some images' ids, labels and truth, in the order in which they are added. Results and checkpoints store
/// it, so it must never change.
class TruthFingerprint {
 public:
  /// `mask_checksum` is the checksum of the image's TruthMask, if the lists are of masks.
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
