#include "palettes.hpp"

#include <algorithm>

#include "header.hpp"

namespace wsol {
namespace {

unsigned byte_at(const std::string& file, std::size_t position) {
  return position < file.size() ? static_cast<unsigned char>(file[position]) : 0U;
}

/// From the flags of a GIF's screen or frame.
std::size_t gif_colours(unsigned flags) { return (flags & 0x80U) != 0 ? 2U << (flags & 7U) : 0; }

constexpr std::size_t gif_screen_flags = 10;
constexpr std::size_t gif_screen_palette = 13;

/// Returns the position of the first frame.
std::size_t turn_off_transparency(std::string& gif) {
  constexpr unsigned graphic_control = 0xF9;
  auto position = gif_screen_palette + (3 * gif_colours(byte_at(gif, gif_screen_flags)));
  while (byte_at(gif, position) == '!') {  // An extension is a label, then pieces that each start with their length.
    if (byte_at(gif, position + 1) == graphic_control && position + 3 < gif.size()) {
      gif[position + 3] = static_cast<char>(byte_at(gif, position + 3) & ~1U);
    }
    position += 2;
    while (byte_at(gif, position) != 0) position += byte_at(gif, position) + 1;
    ++position;
  }
  return position;
}

/// Sets every byte of entry i to i, as far as the file goes.
void number_entries(std::string& file, std::size_t start, std::size_t entries, std::size_t entry_bytes) {
  const auto end = std::min(start + (entries * entry_bytes), file.size());
  for (auto position = start; position < end; ++position)
    file[position] = static_cast<char>((position - start) / entry_bytes);
}

void number_gif_palettes(std::string& gif) {
  const auto frame = turn_off_transparency(gif);
  number_entries(gif, gif_screen_palette, gif_colours(byte_at(gif, gif_screen_flags)), 3);
  number_entries(gif, frame + 10, gif_colours(byte_at(gif, frame + 9)), 3);
}

void number_bmp_palette(std::string& bmp, const Header& at) {
  const bool is_oldest_form = at(14, 4) == 12;
  const auto bits = at(is_oldest_form ? 24 : 28, 2);
  const auto start = 14 + at(14, 4);
  const auto entry_bytes = is_oldest_form ? 3 : 4;
  const auto pixels_start = at(10, 4);
  if (bits <= 8 && pixels_start > start) number_entries(bmp, start, (pixels_start - start) / entry_bytes, entry_bytes);
}

/// A colour map is all the reds, all the greens and all the blues, of 16 bits each.
void number_tiff_palette(std::string& tiff, const Header& at) {
  constexpr int colour_map_tag = 320;
  const auto value = find_tiff_tag(at, colour_map_tag);
  if (!value) return;
  const auto entries = at(*value - 4, 4) / 3;
  for (int channel = 0; channel < 3; ++channel)
    number_entries(tiff, at(*value, 4) + (2 * entries * channel), entries, 2);
}

}  // namespace

std::string opaque_gif(std::string file) {
  turn_off_transparency(file);
  return file;
}

std::string with_indices_as_greys(std::string_view bytes, std::string_view origin) {
  std::string file(bytes);
  if (bytes.starts_with("GIF")) number_gif_palettes(file);
  if (bytes.starts_with("BM")) number_bmp_palette(file, {bytes, origin});
  if (const auto tiff = tiff_header(bytes, origin)) number_tiff_palette(file, *tiff);
  return file;
}

}  // namespace wsol
