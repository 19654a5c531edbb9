#include "wsol/lists/mask_rule.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/settings.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

std::vector<int> parse_mask_values(const std::string& text, const fs::path& origin) {
  std::vector<int> values;
  for (const auto& word : split_words(text)) {
    int value = -1;
    const auto* end = word.data() + word.size();
    if (std::from_chars(word.data(), end, value).ptr != end || value < 0) {
      throw InputError("{}: '{}' is not a pixel value; expected whole numbers from 0", origin, word);
    }
    values.push_back(value);
  }
  return values;
}

/// Of a lossy file: the object's grey before compression, which is the commonest of the light ones.
int object_level(std::span<const std::uint8_t> greys) {
  std::array<int, 256> counts{};
  for (const auto grey : greys) ++counts[grey];
  const auto light = counts.begin() + ((std::ranges::max(greys) + 1) / 2);
  const auto level = static_cast<int>(std::max_element(light, counts.end()) - counts.begin());
  return level >= 250 ? 255 : level;
}

/// Whether a lossy file had only black and that level. Compression leaves other greys along the outline, but no area
/// of them, and drowns an object that is nearly black.
bool was_binary(std::span<const std::uint8_t> greys) {
  const int level = object_level(greys);
  const auto is_other = [&](int grey) { return std::min(grey, std::abs(grey - level)) > level / 8; };
  return std::ranges::count_if(greys, is_other) <= (level >= 32 ? std::ssize(greys) / 50 : 0);
}

/// Calls `paint(pixel)` for the pixels that a binary mask sets.
template <typename Paint>
void for_each_set_pixel(const MaskPixels& pixels, Paint paint) {
  const auto above = [&](const auto& levels, int highest_unset) {
    for (int pixel = 0; pixel < map_pixels; ++pixel) {
      if (levels[pixel] > highest_unset) paint(pixel);
    }
  };
  const auto [darkest, lightest] = std::ranges::minmax(pixels.greys);
  if (pixels.is_lossy) return above(pixels.greys, object_level(pixels.greys) / 2);
  if (darkest == 0 && lightest > 0) return above(pixels.greys, 0);
  // Grey hides the object in 16 bits of 0 and 1, and in a palette that has no black.
  if (std::ranges::max(pixels.values) > 0) return above(pixels.values, 0);
  above(pixels.greys, 127);  // All of the palette's first colour, which is the object only if it is light.
}

std::optional<std::string> doubt_about(const MaskPixels& pixels, const MaskRule& rule) {
  if (pixels.is_lossy) {
    constexpr std::size_t least_range = 16;
    if (was_binary(pixels.greys) || rule.foreground.size() >= least_range) return std::nullopt;
    return "has greys that lossy compression has blurred, so that only a range of values can name its object";
  }
  const int highest = std::ranges::max(pixels.values);
  const auto is_extreme = [&](int value) { return value == 0 || value == highest; };
  if (!rule.is_default() || std::ranges::all_of(pixels.values, is_extreme)) return std::nullopt;
  const std::set<int> values(pixels.values.begin(), pixels.values.end());
  if (values.size() > 8) return fmt::format("has {} values from {} to {}", values.size(), *values.begin(), highest);
  return fmt::format("has the values {}", fmt::join(values, ", "));
}

}  // namespace

MaskRule make_mask_rule(const std::vector<int>& foreground, const std::vector<int>& ignored) {
  const std::set taken(foreground.begin(), foreground.end());
  const std::set left_out(ignored.begin(), ignored.end());
  for (const int value : taken) {
    if (left_out.contains(value)) throw InputError("{} is in both mask_foreground and mask_ignore", value);
  }
  return {{taken.begin(), taken.end()}, {left_out.begin(), left_out.end()}};
}

MaskRule override_rule(MaskRule stored, const MaskRule& given) {
  const auto is_in = [](const std::vector<int>& values) {
    return [&values](int value) { return std::ranges::binary_search(values, value); };
  };
  std::erase_if(stored.ignored, is_in(given.foreground));
  if (!given.ignored.empty()) stored.ignored = given.ignored;
  if (!given.foreground.empty()) {
    stored.foreground = given.foreground;
  } else if (std::erase_if(stored.foreground, is_in(given.ignored)) > 0 && stored.foreground.empty()) {
    throw InputError("mask_ignore has every value of the dataset's foreground; give mask_foreground too");
  }
  return stored;
}

MaskRule read_mask_rule(const fs::path& dataset_folder) {
  const auto path = dataset_folder / mask_rule_file;
  if (std::error_code unreadable; !fs::exists(path, unreadable)) return {};
  auto settings = read_settings(path);
  for (const auto& [name, value] : settings) {
    if (name != "mask_foreground" && name != "mask_ignore") {
      throw InputError("{}: unknown name '{}'; expected mask_foreground or mask_ignore", path, name);
    }
  }
  return make_mask_rule(parse_mask_values(settings["mask_foreground"], path),
                        parse_mask_values(settings["mask_ignore"], path));
}

void write_mask_rule(const MaskRule& rule, const fs::path& dataset_folder) {
  const auto path = dataset_folder / mask_rule_file;
  if (rule.is_default()) {
    fs::remove(path);
    return;
  }
  write_file(path, format_settings({{"mask_foreground", fmt::to_string(fmt::join(rule.foreground, " "))},
                                    {"mask_ignore", fmt::to_string(fmt::join(rule.ignored, " "))}}));
}

std::optional<std::string> paint_instance(const MaskPixels& pixels, const MaskRule& rule, TruthMask& mask) {
  if (rule.is_default()) {
    for_each_set_pixel(pixels, [&](int pixel) { mask[pixel] = mask_foreground; });
    return doubt_about(pixels, rule);
  }
  const bool is_snapped = pixels.is_lossy && was_binary(pixels.greys);
  const int level = is_snapped ? object_level(pixels.greys) : 0;
  for (int pixel = 0; pixel < map_pixels; ++pixel) {
    int value = pixels.is_lossy ? pixels.greys[pixel] : pixels.values[pixel];
    if (is_snapped) value = value > level / 2 ? level : 0;
    if (std::ranges::binary_search(rule.ignored, value)) {
      if (mask[pixel] != mask_foreground) mask[pixel] = mask_ignored;
    } else if (rule.foreground.empty() ? value != 0 : std::ranges::binary_search(rule.foreground, value)) {
      mask[pixel] = mask_foreground;
    }
  }
  return doubt_about(pixels, rule);
}

void paint_ignored(const MaskPixels& pixels, TruthMask& mask) {
  for_each_set_pixel(pixels, [&](int pixel) {
    if (mask[pixel] != mask_foreground) mask[pixel] = mask_ignored;
  });
}

}  // namespace wsol
