#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wsol/images/image.hpp"

namespace wsol {

using Rgb = std::array<std::uint8_t, 3>;
/// `map_side` x `map_side` x 3 bytes of RGB: an image on the grid of its boxes, masks and score maps.
using Picture = std::vector<std::uint8_t>;

inline constexpr Rgb truth_colour{0, 230, 60};
inline constexpr Rgb ignored_colour{255, 160, 0};

/// An outline just inside the box. What falls outside the picture is left out.
void draw_box(Picture& picture, const Box& box, Rgb colour, int thickness = 2);
/// Tints the foreground and the ignored pixels.
void draw_mask(Picture& picture, const TruthMask& mask, Rgb foreground = truth_colour, Rgb ignored = ignored_colour);

/// An image file of the pictures in rows of `columns`, each over its caption if there is one. `extension` is ".png" or
/// ".jpg".
std::string contact_sheet(std::span<const Picture> pictures, std::span<const std::string> captions, int columns,
                          const std::string& extension);

/// Whether some sheet with captions has this size.
bool is_size_of_contact_sheet(ImageSize size);

}  // namespace wsol
