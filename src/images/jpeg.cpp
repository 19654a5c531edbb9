#include "decoders.hpp"

#include <array>
#include <csetjmp>
#include <cstdio>

// These need <cstdio> before them, and this order.
#include <jpeglib.h>
//
#include <jerror.h>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): libjpeg has no other way to end a call.
struct JpegDecoder {
  jpeg_decompress_struct state{};
  jpeg_error_mgr errors{};
  std::jmp_buf on_error{};

  static void fail(j_common_ptr common) { std::longjmp(static_cast<JpegDecoder*>(common->client_data)->on_error, 1); }
  /// Like Pillow, passes over every other warning: ImageNet has many files with stray bytes.
  static void warn(j_common_ptr common, int /*level*/) {
    if (common->err->msg_code == JWRN_JPEG_EOF) fail(common);
  }

  bool decode(std::string_view bytes, Image& image) {
    state.err = jpeg_std_error(&errors);
    state.client_data = this;
    errors.error_exit = fail;
    errors.emit_message = warn;
    if (setjmp(on_error) != 0) return false;
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&state, TRUE);
    if (image.size != ImageSize(state.image_width, state.image_height)) ERREXIT(&state, JERR_SOF_DUPLICATE);
    state.out_color_space = state.num_components == 4 ? JCS_CMYK : JCS_EXT_RGBX;
    jpeg_start_decompress(&state);
    while (state.output_scanline < state.output_height) {
      auto* row = reinterpret_cast<JSAMPROW>(&image.pixels[std::size_t{state.output_scanline} * state.output_width]);
      jpeg_read_scanlines(&state, &row, 1);
    }
    jpeg_finish_decompress(&state);
    return true;
  }

  ~JpegDecoder() { jpeg_destroy_decompress(&state); }
};
// NOLINTEND(modernize-avoid-setjmp-longjmp)

/// The channels are stored inverted, as Adobe's programs write them.
void convert_cmyk(Image& image) {
  for (auto& pixel : image.pixels) {
    auto* channels = reinterpret_cast<std::uint8_t*>(&pixel);
    for (int i = 0; i < 3; ++i) channels[i] = static_cast<std::uint8_t>(((channels[i] * channels[3]) + 127) / 255);
  }
}

}  // namespace

void decode_jpeg(std::string_view bytes, std::string_view origin, Image& image) {
  JpegDecoder decoder;
  if (!decoder.decode(bytes, image)) {
    if (decoder.errors.msg_code == JWRN_JPEG_EOF) throw InputError("{} is truncated", origin);
    std::array<char, JMSG_LENGTH_MAX> message{};
    decoder.errors.format_message(reinterpret_cast<j_common_ptr>(&decoder.state), message.data());
    throw InputError("{} is a damaged JPEG: {}", origin, message.data());
  }
  if (decoder.state.out_color_space == JCS_CMYK) convert_cmyk(image);
}

}  // namespace wsol
