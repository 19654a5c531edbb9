#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wsol/data/image.hpp"
#include "wsol/data/split.hpp"

namespace wsol {

using Rgb = std::array<std::uint8_t, 3>;
/// `map_side` x `map_side` x 3 bytes of RGB: an image on the grid of its boxes, masks and score maps.
using Picture = std::vector<std::uint8_t>;

inline constexpr Rgb truth_colour{0, 230, 60};
inline constexpr Rgb ignored_colour{255, 160, 0};

/// Needs a split opened with side `map_side`.
Picture read_picture(const Split& split, std::int64_t image);

/// An outline just inside the box. What falls outside the picture is left out.
void draw_box(Picture& picture, const Box& box, Rgb colour, int thickness = 2);
/// Tints the foreground and the ignored pixels.
void draw_mask(Picture& picture, const TruthMask& mask, Rgb foreground = truth_colour, Rgb ignored = ignored_colour);
/// The image's true boxes or mask, whichever the split has.
void draw_truth(Picture& picture, const Split& split, std::int64_t image);

/// An image file of the pictures in rows of `columns`, each over its caption if there is one. `extension` is ".png" or
/// ".jpg".
std::string contact_sheet(std::span<const Picture> pictures, std::span<const std::string> captions, int columns,
                          const std::string& extension);

}  // namespace wsol
