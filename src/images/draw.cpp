#include "wsol/images/draw.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace wsol {
namespace {

constexpr int gap = 4;
constexpr int caption_height = 16;

}  // namespace

void draw_box(Picture& picture, const Box& box, Rgb colour, int thickness) {
  const int right = std::min(box.x1, map_side - 1);
  const int bottom = std::min(box.y1, map_side - 1);
  for (int y = std::max(box.y0, 0); y <= bottom; ++y) {
    for (int x = std::max(box.x0, 0); x <= right; ++x) {
      if (std::min({x - box.x0, y - box.y0, right - x, bottom - y}) >= thickness) continue;
      std::ranges::copy(colour, &picture[3 * ((y * map_side) + x)]);
    }
  }
}

void draw_mask(Picture& picture, const TruthMask& mask, Rgb foreground, Rgb ignored) {
  for (int value = 0; value < 3 * map_pixels; ++value) {
    if (mask[value / 3] == mask_background) continue;
    const auto& tint = mask[value / 3] == mask_foreground ? foreground : ignored;
    picture[value] = ((3 * picture[value]) + (2 * tint[value % 3])) / 5;
  }
}

std::string contact_sheet(std::span<const Picture> pictures, std::span<const std::string> captions, int columns,
                          const std::string& extension) {
  const cv::Size cell(map_side + gap, map_side + gap + (captions.empty() ? 0 : caption_height));
  const int count = static_cast<int>(pictures.size());
  columns = std::clamp(count, 1, columns);
  cv::Mat sheet(gap + ((count + columns - 1) / columns * cell.height), gap + (columns * cell.width), CV_8UC3,
                cv::Scalar::all(255));
  for (int i = 0; i < count; ++i) {
    auto tile =
        sheet({{gap + (i % columns * cell.width), gap + (i / columns * cell.height)}, cell}).colRange(0, map_side);
    cv::Mat(pictures[i]).reshape(3, map_side).copyTo(tile.rowRange(0, map_side));
    if (i >= std::ssize(captions)) continue;
    cv::putText(tile, captions[i], {0, map_side + 12}, cv::FONT_HERSHEY_SIMPLEX, 0.36, cv::Scalar::all(0), 1,
                cv::LINE_AA);
  }
  return encode_image({sheet.data, 3 * sheet.total()}, {sheet.cols, sheet.rows}, extension);
}

bool is_size_of_contact_sheet(ImageSize size) {
  return size.width % (map_side + gap) == gap && size.height % (map_side + gap + caption_height) == gap;
}

}  // namespace wsol
