#include "wsol/images/png.hpp"

#include <png.h>

#include <algorithm>
#include <string>

#include "decoders.hpp"
#include "wsol/core/error.hpp"

namespace wsol {
namespace {

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): libpng has no other way to end a call.
struct PngDecoder {
  std::string_view unread;
  std::string message;
  png_structp state = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(state);

  static void fail(png_structp png, const char* message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->message = message;
    png_longjmp(png, 1);
  }
  static void read(png_structp png, png_bytep out, std::size_t count) {
    auto& unread = static_cast<PngDecoder*>(png_get_io_ptr(png))->unread;
    if (count > unread.size()) png_error(png, "it is truncated");
    std::copy_n(unread.begin(), count, out);
    unread.remove_prefix(count);
  }

  /// `prepare()` chooses the conversions, and `row(y)` says where a converted row goes. libpng may jump out of both.
  template <typename Prepare, typename Row>
  bool decode(ImageSize size, Prepare prepare, Row row) {
    if (setjmp(png_jmpbuf(state)) != 0) return false;
    png_set_read_fn(state, this, read);
    png_read_info(state, info);
    if (size != ImageSize(png_get_image_width(state, info), png_get_image_height(state, info))) {
      png_error(state, "its header is not first");
    }
    prepare();
    const int passes = png_set_interlace_handling(state);
    png_read_update_info(state, info);
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < size.height; ++y) png_read_row(state, row(y), nullptr);
    }
    return true;
  }

  InputError damage(std::string_view origin) const { return InputError("{} is a damaged PNG: {}", origin, message); }

  ~PngDecoder() { png_destroy_read_struct(&state, &info, nullptr); }
};
// NOLINTEND(modernize-avoid-setjmp-longjmp)

}  // namespace

void decode_png(std::string_view bytes, std::string_view origin, Image& image) {
  PngDecoder decoder{bytes};
  const auto as_rgb = [&] {
    png_set_expand(decoder.state);
    png_set_gray_to_rgb(decoder.state);
    png_set_filler(decoder.state, 0, PNG_FILLER_AFTER);
  };
  const auto row = [&](std::size_t y) { return reinterpret_cast<png_bytep>(&image.pixels[y * image.size.width]); };
  if (!decoder.decode(image.size, as_rgb, row)) throw decoder.damage(origin);
}

PngSamples decode_png(std::string_view bytes, std::string_view origin, Palette palette) {
  if (!bytes.starts_with("\x89PNG")) throw InputError("{} is not a PNG file", origin);
  PngSamples samples{read_image_size(bytes, origin)};
  PngDecoder decoder{bytes};
  std::vector<png_byte> rows;
  std::size_t value_bytes = 1;
  const auto at_full_depth = [&] {
    const auto type = png_get_color_type(decoder.state, decoder.info);
    if (type == PNG_COLOR_TYPE_PALETTE && palette == Palette::indices) {
      png_set_packing(decoder.state);
    } else {
      png_set_expand(decoder.state);
      png_set_strip_alpha(decoder.state);
      samples.channels = (type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
    }
    value_bytes = png_get_bit_depth(decoder.state, decoder.info) == 16 ? 2 : 1;
    rows.resize(value_bytes * samples.channels * samples.size.width * samples.size.height);
  };
  const auto row = [&](std::size_t y) { return &rows[y * (rows.size() / samples.size.height)]; };
  if (!decoder.decode(samples.size, at_full_depth, row)) throw decoder.damage(origin);

  samples.white = value_bytes == 2 ? 65535 : 255;
  samples.values.resize(rows.size() / value_bytes);
  for (std::size_t i = 0; i < samples.values.size(); ++i) {
    samples.values[i] = value_bytes == 2 ? (256 * rows[2 * i]) + rows[(2 * i) + 1] : rows[i];
  }
  return samples;
}

}  // namespace wsol
