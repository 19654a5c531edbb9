#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wsol/metrics/types.hpp"

/// From the pixels of mask files to truth. The programs and the Python package decode differently, and share the rest.
namespace wsol {

/// Beside a dataset's splits.
inline constexpr const char* mask_rule_file = "mask_rule.ini";

/// Which values (MaskPixels) of an instance's mask are foreground, and which are ignored. With both lists empty a mask
/// must be binary.
struct MaskRule {
  std::vector<int> foreground;  ///< If empty, all values but 0 and those that are ignored.
  std::vector<int> ignored;

  bool is_default() const { return foreground.empty() && ignored.empty(); }
  bool operator==(const MaskRule&) const = default;
};

/// Sorted and without repeats, so that equal rules compare equal. A value in both lists is an InputError.
MaskRule make_mask_rule(const std::vector<int>& foreground, const std::vector<int>& ignored);

/// Each list of `given` that has values replaces that of `stored`, and takes those values out of the other.
MaskRule override_rule(MaskRule stored, const MaskRule& given);

/// The rule that is stored with a dataset's lists, or the default.
MaskRule read_mask_rule(const std::filesystem::path& dataset_folder);
/// The default rule is stored as no file.
void write_mask_rule(const MaskRule& rule, const std::filesystem::path& dataset_folder);

/// A mask file, resized to `map_side`.
struct MaskPixels {
  /// A palette's indices, grey levels at full depth, or for a colour R + 256 G + 65536 B.
  std::span<const std::int32_t> values;
  std::span<const std::uint8_t> greys;  ///< The 8 bits that the reference reads.
  bool is_lossy = false;                ///< As a JPEG is. Only its greys then count.
};

/// Adds an instance to `mask`. Its ignored pixels replace no foreground. If the rule leaves open which pixels are the
/// object, returns why, as in "has the values 0, 1, 2", and paints what the reference would.
std::optional<std::string> paint_instance(const MaskPixels& pixels, const MaskRule& rule, TruthMask& mask);

/// Adds an image's ignore mask, which replaces no foreground.
void paint_ignored(const MaskPixels& pixels, TruthMask& mask);

}  // namespace wsol
