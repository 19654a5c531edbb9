#include "wsol/images/draw.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace wsol {
namespace {

constexpr int gap = 4;
constexpr int caption_height = 16;

}  // namespace

Picture picture_of(const Image& image, int longer_side, ImageSize proportions) {
  if (proportions == ImageSize()) proportions = image.size;
  const double scale = 1.0 * longer_side / std::max(proportions.width, proportions.height);
  const auto scaled = [&](int side) { return std::max(static_cast<int>(std::lround(side * scale)), 1); };
  Picture picture{{scaled(proportions.width), scaled(proportions.height)}};
  picture.rgb.resize(3 * picture.size.width * picture.size.height);
  const cv::Mat whole(image.size.height, image.size.width, CV_8UC4, const_cast<std::uint32_t*>(image.pixels.data()));
  const bool shrinks = picture.size.width <= whole.cols && picture.size.height <= whole.rows;
  cv::Mat resized;
  cv::resize(whole, resized, {picture.size.width, picture.size.height}, 0, 0,
             shrinks ? cv::INTER_AREA : cv::INTER_CUBIC);
  cv::cvtColor(resized, cv::Mat(resized.size(), CV_8UC3, picture.rgb.data()), cv::COLOR_RGBA2RGB);
  return picture;
}

void draw_box(Picture& picture, const Box& box, Rgb colour, int thickness) {
  const auto [width, height] = picture.size;
  const auto first = [](int corner, int side) { return std::max(corner, 0) * side / map_side; };
  const auto last = [](int corner, int side) { return ((std::min(corner + 1, map_side) * side) - 1) / map_side; };
  const Box own{first(box.x0, width), first(box.y0, height), last(box.x1, width), last(box.y1, height)};
  thickness = std::max(thickness * std::max(width, height) / map_side, 1);
  for (int y = own.y0; y <= own.y1; ++y) {
    for (int x = own.x0; x <= own.x1; ++x) {
      if (std::min({x - own.x0, y - own.y0, own.x1 - x, own.y1 - y}) >= thickness) continue;
      std::ranges::copy(colour, &picture.rgb[3 * ((y * width) + x)]);
    }
  }
}

int place_on_grid(const Picture& picture, int x, int y) {
  return (y * map_side / picture.size.height * map_side) + (x * map_side / picture.size.width);
}

void draw_mask(Picture& picture, const TruthMask& mask, Rgb foreground, Rgb ignored) {
  for (int value = 0; value < std::ssize(picture.rgb); ++value) {
    const auto truth = mask[place_on_grid(picture, value / 3 % picture.size.width, value / 3 / picture.size.width)];
    if (truth == mask_background) continue;
    const auto& tint = truth == mask_foreground ? foreground : ignored;
    picture.rgb[value] = ((3 * picture.rgb[value]) + (2 * tint[value % 3])) / 5;
  }
}

std::string contact_sheet(std::span<const Picture> pictures, std::span<const std::string> captions, int columns,
                          const std::string& extension, ImageSize least_cell) {
  cv::Size room(least_cell.width, least_cell.height);
  for (const auto& [size, rgb] : pictures)
    room = {std::max(room.width, size.width), std::max(room.height, size.height)};
  const cv::Size cell(room.width + gap, room.height + gap + (captions.empty() ? 0 : caption_height));
  const int count = static_cast<int>(pictures.size());
  columns = std::clamp(count, 1, columns);
  cv::Mat sheet(gap + ((count + columns - 1) / columns * cell.height), gap + (columns * cell.width), CV_8UC3,
                cv::Scalar::all(255));
  const double letter_scale = std::max(room.width, room.height) > map_side ? 0.45 : 0.36;
  for (int i = 0; i < count; ++i) {
    auto tile =
        sheet({{gap + (i % columns * cell.width), gap + (i / columns * cell.height)}, cell}).colRange(0, room.width);
    const auto [width, height] = pictures[i].size;
    cv::Mat(pictures[i].rgb)
        .reshape(3, height)
        .copyTo(tile(cv::Rect((room.width - width) / 2, (room.height - height) / 2, width, height)));
    if (i >= std::ssize(captions)) continue;
    cv::putText(tile, captions[i], {0, room.height + 13}, cv::FONT_HERSHEY_SIMPLEX, letter_scale, cv::Scalar::all(0), 1,
                cv::LINE_AA);
  }
  return encode_image({sheet.data, 3 * sheet.total()}, {sheet.cols, sheet.rows}, extension);
}

bool is_size_of_contact_sheet(ImageSize size, int cell_side) {
  return size.width % (cell_side + gap) == gap && size.height % (cell_side + gap + caption_height) == gap;
}

}  // namespace wsol
