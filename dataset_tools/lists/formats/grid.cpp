#include "grid.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "../names.hpp"
#include "wsol/core/delimited.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

/// A line break, which no line holds, if it is none of the marks.
char separator_of(const fs::path& path) {
  constexpr std::string_view marks = "\t;,|";
  constexpr int sampled_lines = 200;
  std::array<int, marks.size()> lines_with{};
  int lines = 0;
  for (DelimitedFile file(path, '\n'); lines < sampled_lines && file.next(); ++lines) {
    const auto line = file.field(0);
    const auto first_word = line.substr(0, line.find_first_of(" \t;,|"));
    // As in "x.jpg 4,2,9,9", but not in "x.jpg , 4".
    const auto rest = line.substr(first_word.size());
    if (has_image_extension(first_word) && rest.starts_with(' ') && trim(rest).find_first_of(marks) != 0) continue;
    for (std::size_t mark = 0; mark < marks.size(); ++mark) {
      const bool is_padding = marks[mark] == '\t' && line.find(",\t") != std::string_view::npos;
      if (line.find(marks[mark]) != std::string_view::npos && !is_padding) ++lines_with[mark];
    }
  }
  const auto* commonest = std::ranges::max_element(lines_with);
  return 2 * *commonest > lines ? marks[commonest - lines_with.begin()] : '\n';
}

Cells split_at_spaces(std::string_view line) {
  auto cells = split_words(line, " \t");
  const auto last = std::ranges::find_if(cells, has_image_extension);
  if (last == cells.end() || last == cells.begin()) return cells;
  // A number before a path is its key, as in CUB's images.txt.
  const auto is_key = cells.front().find_first_not_of("0123456789abcdef-") == std::string::npos;
  const auto first = cells.begin() + (is_key ? 1 : 0);
  *first = fmt::to_string(fmt::join(first, std::next(last), " "));
  cells.erase(std::next(first), std::next(last));
  return cells;
}

}  // namespace

Grid read_delimited(const fs::path& path, std::size_t most_rows) {
  const char separator = separator_of(path);
  Grid grid;
  for (DelimitedFile file(path, separator); grid.size() < most_rows && file.next();) {
    auto& cells = grid.emplace_back();
    for (std::size_t field = 0; field < file.field_count(); ++field) cells.emplace_back(file.field(field));
    const auto is_open = [](const std::string& cell) {
      return cell.starts_with('"') && std::ranges::count(cell, '"') % 2 == 1;
    };
    if (separator != '\n' && std::ranges::any_of(cells, is_open))
      throw file.fault("a cell in quotes has a line break; remove it");
    if (separator == '\n') cells = split_at_spaces(file.field(0));
  }
  return grid;
}

const std::string& cell_at(const Cells& cells, std::size_t column) {
  static const std::string none;
  return column < cells.size() ? cells[column] : none;
}

std::string rest_of(std::span<const std::string> cells, std::size_t first) {
  return fmt::to_string(fmt::join(cells.subspan(std::min(first, cells.size())), " "));
}

bool is_blank(const std::string& cell) {
  static const std::set<std::string> blanks{"", "-", "[]", "n/a", "na", "nan", "none", "null"};
  return blanks.contains(lowercase(cell));
}

}  // namespace wsol::listing
