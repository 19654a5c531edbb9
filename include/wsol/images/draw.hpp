#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wsol/images/image.hpp"

namespace wsol {

using Rgb = std::array<std::uint8_t, 3>;

/// An image to look at, in its own proportions. Boxes, masks and maps are stretched over it from their grid.
struct Picture {
  ImageSize size;
  std::vector<std::uint8_t> rgb;  ///< Row by row.
};

/// A picture's longer side, which has two pixels for each that a page gives it.
inline constexpr int picture_side = 2 * map_side;

inline constexpr Rgb truth_colour{0, 230, 60};
inline constexpr Rgb ignored_colour{255, 160, 0};

/// `proportions` are those of the photograph, if `image` is squashed.
Picture picture_of(const Image& image, int longer_side = picture_side, ImageSize proportions = {});

/// An outline just inside the box, as thick as that many pixels of the grid. What falls outside is left out.
void draw_box(Picture& picture, const Box& box, Rgb colour, int thickness = 2);
/// The place on the grid that a pixel of the picture falls in.
int place_on_grid(const Picture& picture, int x, int y);
/// Tints the foreground and the ignored pixels.
void draw_mask(Picture& picture, const TruthMask& mask, Rgb foreground = truth_colour, Rgb ignored = ignored_colour);

/// An image file of the pictures in rows of `columns`, each over its caption if there is one. `extension` is ".png" or
/// ".jpg". Each picture is centred in a cell that is just large enough for all, and at least `least_cell`.
std::string contact_sheet(std::span<const Picture> pictures, std::span<const std::string> captions, int columns,
                          const std::string& extension, ImageSize least_cell = {});

/// Whether some sheet with captions, and square cells of this side, has this size.
bool is_size_of_contact_sheet(ImageSize size, int cell_side);

}  // namespace wsol
