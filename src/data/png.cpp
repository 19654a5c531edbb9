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

  bool decode(Image& image) {
    if (setjmp(png_jmpbuf(state)) != 0) return false;
    png_set_read_fn(state, this, read);
    png_read_info(state, info);
    if (image.size != ImageSize(png_get_image_width(state, info), png_get_image_height(state, info))) {
      png_error(state, "its header is not first");
    }
    png_set_expand(state);
    png_set_strip_16(state);
    png_set_gray_to_rgb(state);
    png_set_filler(state, 0, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(state);
    png_read_update_info(state, info);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t start = 0; start < image.pixels.size(); start += image.size.width) {
        png_read_row(state, reinterpret_cast<png_bytep>(&image.pixels[start]), nullptr);
      }
    }
    return true;
  }

  ~PngDecoder() { png_destroy_read_struct(&state, &info, nullptr); }
};
// NOLINTEND(modernize-avoid-setjmp-longjmp)

}  // namespace

void decode_png(std::string_view bytes, std::string_view origin, Image& image) {
  PngDecoder decoder{bytes};
  if (!decoder.decode(image)) throw InputError("{} is a damaged PNG: {}", origin, decoder.message);
}

}  // namespace wsol
