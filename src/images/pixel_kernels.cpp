#include "pixel_kernels.hpp"

#include <algorithm>
#include <array>
#include <memory>

// Highway compiles this file once for each instruction set. Variants that would add nothing here are left out.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_NEON_BF16)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pixel_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wsol::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Rows are padded to whole blocks of this many pixels, so that loops over them need no remainder.
constexpr int block = 16;
int padded(int pixels) { return (pixels + block - 1) / block * block; }

/// Output `position` of `filter`, for `pixels` pixels side by side (a multiple of 4). Inputs lie `pixels` apart.
HWY_INLINE void blend(const AxisFilter& filter, int position, const std::uint32_t* inputs, int pixels,
                      std::uint32_t* out) {
  const hn::CappedTag<std::int32_t, 16> wide;
  const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
  const std::size_t bytes = std::size_t{4} * pixels;
  const auto* first = reinterpret_cast<const std::uint8_t*>(inputs) + (filter.starts[position] * bytes);
  const auto* weights = &filter.weights[std::size_t{1} * position * filter.stride];
  const int count = filter.counts[position];
  for (std::size_t i = 0; i < bytes; i += hn::Lanes(wide)) {
    auto sum = hn::Set(wide, 1 << (AxisFilter::precision_bits - 1));
    for (int tap = 0; tap < count; ++tap) {
      const auto values = hn::PromoteTo(wide, hn::LoadU(narrow, first + (tap * bytes) + i));
      sum = hn::MulAdd(values, hn::Set(wide, weights[tap]), sum);
    }
    hn::StoreU(hn::DemoteTo(narrow, hn::ShiftRight<AxisFilter::precision_bits>(sum)), narrow,
               reinterpret_cast<std::uint8_t*>(out) + i);
  }
}

/// Filters four rows at once. Interleaved, each input position is 16 adjacent bytes that share a weight.
void filter_rows(const Image& image, const AxisFilter& across, std::uint32_t* out) {
  const hn::CappedTag<std::uint32_t, block> tag;
  const int lanes = static_cast<int>(hn::Lanes(tag));
  const auto [width, height] = image.size;
  const int side = static_cast<int>(across.starts.size());
  const std::size_t stride = padded(side);
  std::vector<std::uint32_t> strip(4 * padded(width));
  std::vector<std::uint32_t> filtered(4 * stride);
  for (int top = 0; top < height; top += 4, out += 4 * stride) {
    for (int x = 0; x < width; x += lanes) {
      std::array<const std::uint32_t*, 4> rows{};
      for (int i = 0; i < 4; ++i) rows[i] = &image.pixels[(std::size_t{1} * std::min(top + i, height - 1) * width) + x];
      const std::size_t left = width - x;
      hn::StoreInterleaved4(hn::LoadN(tag, rows[0], left), hn::LoadN(tag, rows[1], left), hn::LoadN(tag, rows[2], left),
                            hn::LoadN(tag, rows[3], left), tag, &strip[4 * x]);
    }
    for (int x = 0; x < side; ++x) blend(across, x, strip.data(), 4, &filtered[4 * x]);
    for (std::size_t x = 0; x < stride; x += lanes) {
      hn::Vec<decltype(tag)> a, b, c, d;
      hn::LoadInterleaved4(tag, &filtered[4 * x], a, b, c, d);
      hn::StoreU(a, tag, out + x);
      hn::StoreU(b, tag, out + stride + x);
      hn::StoreU(c, tag, out + (2 * stride) + x);
      hn::StoreU(d, tag, out + (3 * stride) + x);
    }
  }
}

void resample_kernel(const Image& image, const AxisFilter& across, const AxisFilter& down, std::uint8_t* rgb) {
  const hn::CappedTag<std::uint8_t, block> tag;
  const int width = static_cast<int>(across.starts.size());
  const int stride = padded(width);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would first be filled with zeros.
  const auto rows = std::make_unique_for_overwrite<std::uint32_t[]>(std::size_t{1} * stride * (image.size.height + 3));
  filter_rows(image, across, rows.get());
  std::vector<std::uint32_t> row(stride);
  std::vector<std::uint8_t> packed(3 * stride);
  for (int y = 0; y < std::ssize(down.starts); ++y) {
    blend(down, y, rows.get(), stride, row.data());
    for (int x = 0; x < stride; x += static_cast<int>(hn::Lanes(tag))) {
      hn::Vec<decltype(tag)> red, green, blue, unused;
      hn::LoadInterleaved4(tag, reinterpret_cast<const std::uint8_t*>(&row[x]), red, green, blue, unused);
      hn::StoreInterleaved3(red, green, blue, tag, &packed[3 * x]);
    }
    rgb = std::copy_n(packed.data(), 3 * width, rgb);
  }
}

void mirror_kernel(const std::uint8_t* from, int count, std::uint8_t* to) {
  const hn::CappedTag<std::uint8_t, 32> tag;
  const int lanes = static_cast<int>(hn::Lanes(tag));
  int x = 0;
  for (; x + lanes <= count; x += lanes) {
    hn::Vec<decltype(tag)> red, green, blue;
    hn::LoadInterleaved3(tag, from + (3 * (count - x - lanes)), red, green, blue);
    hn::StoreInterleaved3(hn::Reverse(tag, red), hn::Reverse(tag, green), hn::Reverse(tag, blue), tag, to + (3 * x));
  }
  for (; x < count; ++x) std::copy_n(from + (3 * (count - x - 1)), 3, to + (3 * x));
}

}  // namespace wsol::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wsol {

HWY_EXPORT(resample_kernel);
HWY_EXPORT(mirror_kernel);

void resample(const Image& image, const AxisFilter& across, const AxisFilter& down, std::uint8_t* rgb) {
  HWY_DYNAMIC_DISPATCH(resample_kernel)(image, across, down, rgb);
}

void mirror_pixels(const std::uint8_t* from, int count, std::uint8_t* to) {
  HWY_DYNAMIC_DISPATCH(mirror_kernel)(from, count, to);
}

}  // namespace wsol
#endif
