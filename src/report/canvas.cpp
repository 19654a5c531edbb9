#include "canvas.hpp"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>

#include <boost/crc.hpp>
#include <cmath>
#include <memory>
#include <numbers>

#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"

namespace wsol::report {
namespace {

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;
using Context = std::unique_ptr<cairo_t, decltype(&cairo_destroy)>;

constexpr const char* figure_mark = "Drawn by wsol_dist figure";
/// A panel of 84 points then has a pixel or more for each of a map's, and prints at 216 dpi.
constexpr double pixels_per_point = 3;

/// Unhinted, so that a text is as wide in every kind of file as it was measured.
Context new_context(const Surface& surface) {
  Context context(cairo_create(surface.get()), cairo_destroy);
  cairo_select_font_face(context.get(), "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  auto* options = cairo_font_options_create();
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options(context.get(), options);
  cairo_font_options_destroy(options);
  return context;
}

void check_status(cairo_status_t status) {
  if (status == CAIRO_STATUS_INVALID_STRING)
    throw InputError("cannot draw the figure: a name or an image's id is not UTF-8");
  if (status != CAIRO_STATUS_SUCCESS) throw Error("cannot draw the figure: {}", cairo_status_to_string(status));
}

void set_colour(cairo_t* context, Rgb colour) {
  cairo_set_source_rgb(context, colour[0] / 255.0, colour[1] / 255.0, colour[2] / 255.0);
}

cairo_status_t append_to_string(void* bytes, const unsigned char* data, unsigned length) {
  static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), length);
  return CAIRO_STATUS_SUCCESS;
}

/// Cairo writes no text chunk, so one goes in before the last chunk, of 12 bytes.
void mark_png(std::string& png) {
  const auto big_endian = [](std::uint32_t number) {
    return std::string{static_cast<char>(number >> 24U), static_cast<char>(number >> 16U),
                       static_cast<char>(number >> 8U), static_cast<char>(number)};
  };
  const auto chunk = std::string("tEXtSoftware") + '\0' + figure_mark;
  boost::crc_32_type crc;
  crc.process_bytes(chunk.data(), chunk.size());
  png.insert(png.size() - 12, big_endian(chunk.size() - 4) + chunk + big_endian(crc.checksum()));
}

Surface new_surface(const Drawing& drawing, const std::string& ending, std::string& bytes) {
  if (ending == ".png") {
    Surface surface(
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(std::ceil(pixels_per_point * drawing.width)),
                                   static_cast<int>(std::ceil(pixels_per_point * drawing.height))),
        cairo_surface_destroy);
    cairo_surface_set_device_scale(surface.get(), pixels_per_point, pixels_per_point);
    return surface;
  }
  const auto create = ending == ".pdf" ? cairo_pdf_surface_create_for_stream : cairo_svg_surface_create_for_stream;
  Surface surface(create(append_to_string, &bytes, drawing.width, drawing.height), cairo_surface_destroy);
  if (ending == ".pdf") {
    // pdfLaTeX warns of later versions, in which the mark would also be compressed.
    cairo_pdf_surface_restrict_to_version(surface.get(), CAIRO_PDF_VERSION_1_4);
    cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATOR, figure_mark);
  }
  return surface;
}

}  // namespace

void Canvas::picture(const Picture& picture, const Rectangle& place) {
  const auto& [size, rgb] = picture;
  const Surface image(cairo_image_surface_create(CAIRO_FORMAT_RGB24, size.width, size.height), cairo_surface_destroy);
  check_status(cairo_surface_status(image.get()));
  auto* pixels = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(image.get()));
  for (int pixel = 0; pixel < size.width * size.height; ++pixel) {
    pixels[pixel] = (rgb[3 * pixel] << 16) | (rgb[(3 * pixel) + 1] << 8) | rgb[(3 * pixel) + 2];
  }
  cairo_surface_mark_dirty(image.get());
  cairo_save(context_);
  cairo_translate(context_, place.x, place.y);
  cairo_scale(context_, place.width / size.width, place.height / size.height);
  cairo_set_source_surface(context_, image.get(), 0, 0);
  cairo_paint(context_);
  cairo_restore(context_);
}

void Canvas::fill(const Rectangle& place, Rgb colour) {
  set_colour(context_, colour);
  cairo_rectangle(context_, place.x, place.y, place.width, place.height);
  cairo_fill(context_);
}

void Canvas::outline(const Rectangle& place, Rgb colour, double thickness) {
  set_colour(context_, colour);
  cairo_set_line_width(context_, thickness);
  cairo_rectangle(context_, place.x, place.y, place.width, place.height);
  cairo_stroke(context_);
}

void Canvas::line(const std::vector<Point>& points, Rgb colour, double thickness, double dash) {
  cairo_save(context_);
  set_colour(context_, colour);
  cairo_set_line_width(context_, thickness);
  cairo_set_line_join(context_, CAIRO_LINE_JOIN_ROUND);
  cairo_set_dash(context_, &dash, dash > 0 ? 1 : 0, 0);
  cairo_new_path(context_);
  for (const auto& [x, y] : points) cairo_line_to(context_, x, y);
  cairo_stroke(context_);
  cairo_restore(context_);
}

void Canvas::text(Point at, const std::string& text, const TextStyle& style) {
  const double share = style.anchor == Anchor::start ? 0 : style.anchor == Anchor::middle ? 0.5 : 1;
  cairo_save(context_);
  set_colour(context_, style.colour);
  cairo_set_font_size(context_, style.size);
  cairo_translate(context_, at.x, at.y);
  if (style.is_upright) cairo_rotate(context_, -std::numbers::pi / 2);
  cairo_move_to(context_, -share * text_width(text, style.size), 0);
  cairo_show_text(context_, text.c_str());
  cairo_new_path(context_);
  cairo_restore(context_);
}

double text_width(const std::string& text, double size) {
  const Surface nowhere(cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1), cairo_surface_destroy);
  const auto context = new_context(nowhere);
  cairo_set_font_size(context.get(), size);
  cairo_text_extents_t extents;
  cairo_text_extents(context.get(), text.c_str(), &extents);
  check_status(cairo_status(context.get()));
  return extents.x_advance;
}

std::vector<std::string> wrap_text(const std::string& text, double size, double width) {
  std::vector<std::string> lines(1);
  for (const auto& word : split_words(text, " \t\n")) {
    if (!lines.back().empty() && text_width(lines.back() + " " + word, size) > width) lines.emplace_back();
    if (!lines.back().empty()) lines.back() += ' ';
    for (const char byte : word) {
      const bool starts_a_letter = (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
      if (starts_a_letter && text_width(lines.back(), size) > width) lines.emplace_back();
      lines.back() += byte;
    }
  }
  return lines;
}

std::string render(const Drawing& drawing, const std::string& ending) {
  std::string bytes;
  const auto surface = new_surface(drawing, ending, bytes);
  const auto context = new_context(surface);
  Canvas canvas(context.get());
  canvas.fill({0, 0, drawing.width + 1, drawing.height + 1}, {255, 255, 255});
  drawing.draw(canvas);
  check_status(cairo_status(context.get()));
  if (ending == ".png") check_status(cairo_surface_write_to_png_stream(surface.get(), append_to_string, &bytes));
  cairo_surface_finish(surface.get());
  check_status(cairo_surface_status(surface.get()));
  if (ending == ".png") mark_png(bytes);
  if (ending == ".svg") bytes += fmt::format("<!-- {} -->\n", figure_mark);
  return bytes;
}

bool is_rendered_figure(std::string_view bytes) { return bytes.find(figure_mark) != std::string_view::npos; }

}  // namespace wsol::report
