#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Pieces of a page. A parameter named `html` is markup, and every other string is text, which is escaped here.
namespace wsol::html {

std::string escape(std::string_view text);
std::string data_url(std::string_view media_type, std::string_view bytes);

std::string paragraph(std::string_view text);
/// Something that is missing or doubtful, which is also logged as a warning.
std::string notice(std::string_view text);
/// Nothing if `html` is empty.
std::string section(std::string_view title, std::string_view html);
std::string folded(std::string_view title, std::string_view html, bool is_open = false);
/// Lays out plots or pictures in as many columns as fit. Nothing if `html` is empty.
std::string grid(std::string_view html);

struct Headline {
  std::string name;
  std::string value;
  std::string remark;
};
std::string headlines(const std::vector<Headline>& figures);

using Row = std::vector<std::string>;
/// A table that sorts by the heading clicked. The first row is the header. The percentages in `bar_column` get bars.
std::string table(std::string_view id, const std::vector<Row>& rows, int bar_column = -1);

/// A whole document, which can load nothing from outside itself.
std::string page(std::string_view title, std::string_view html);
/// Whether `page` wrote this text, in any release.
bool is_page(std::string_view text);

}  // namespace wsol::html
