#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "pixel_kernels.hpp"

namespace wsol {
namespace {

/// A triangle as wide as two output pixels or two input pixels, whichever is more, cut off at the borders. The order
/// of the arithmetic decides the last bit of a weight, and so equality with Pillow.
AxisFilter triangle_filter(int inputs, int outputs) {
  const double scale = static_cast<double>(inputs) / outputs;
  const double reach = std::max(scale, 1.0);
  const double slope = 1 / reach;
  AxisFilter filter{.stride = (2 * static_cast<int>(std::ceil(reach))) + 1};
  filter.weights.resize(std::size_t{1} * outputs * filter.stride);
  for (int position = 0; position < outputs; ++position) {
    const double centre = (position + 0.5) * scale;
    const auto height = [&](int input) { return std::max(0.0, 1 - std::abs((input - centre + 0.5) * slope)); };
    const auto nearest = [](double value) { return static_cast<int>(std::floor(value + 0.5)); };
    const int start = std::max(nearest(centre - reach), 0);
    const int end = std::min(nearest(centre + reach), inputs);
    double total = 0;
    for (int input = start; input < end; ++input) total += height(input);
    auto* weights = &filter.weights[std::size_t{1} * position * filter.stride];
    for (int input = start; input < end; ++input)
      *weights++ = nearest(height(input) / total * (1 << AxisFilter::precision_bits));
    filter.starts.push_back(start);
    filter.counts.push_back(end - start);
  }
  return filter;
}

}  // namespace

void resize_image(const Image& image, int side, std::span<std::uint8_t> rgb) {
  if (side < 1 || rgb.size() != std::size_t{3} * side * side) throw std::invalid_argument("resize_image: wrong size");
  resample(image, triangle_filter(image.size.width, side), triangle_filter(image.size.height, side), rgb.data());
}

}  // namespace wsol
