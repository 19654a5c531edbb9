#include "table_boxes.hpp"

#include <algorithm>

#include "../names.hpp"
#include "formats.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {

TableBoxes::TableBoxes(Source& source, const Columns& columns, Omissions& omissions)
    : source_(source), columns_(columns), omissions_(omissions) {
  const auto has_both = [&](const char* one, const char* other) { return columns.has(one) && columns.has(other); };
  has_named_corner_ = (has_both("x0", "y0") || has_both("centre_x", "centre_y")) &&
                      (has_both("x1", "y1") || has_both("width", "height"));
}

bool TableBoxes::are_there() const {
  return has_named_corner_ || columns_.has("box") || columns_.has("objects") || columns_.has("four_numbers");
}

std::optional<double> TableBoxes::number_in(std::string cell) const {
  cell = folded(cell);  // Digits may be typed in full width.
  if (const auto comma = cell.find(','); comma != std::string::npos) {
    if (cell.size() - comma == 4 && !cell.starts_with('0') && parse_number(cell.substr(0, comma))) {
      throw InputError("{}: '{}' may be thousands or a fraction; write numbers as 1234 or 1.234", source_.path, cell);
    }
    cell[comma] = '.';
  }
  return parse_number(cell);
}

bool TableBoxes::take(const Cells& cells, const std::string& label, std::optional<double> score, Row& row) {
  const auto side = [&](const char* role) {
    return static_cast<int>(std::clamp<double>(parse_number(columns_.cell(cells, role)).value_or(0), 0, 1e9));
  };
  row.size = {side("image_width"), side("image_height")};
  const auto add_box = [&](const std::string& category, std::span<const std::string> texts) {
    Region region{.category = category, .score = score, .is_ignored = is_yes(columns_.cell(cells, "ignore"))};
    if (source_.gives_truth && !region.is_ignored && number(cells, "angle").value_or(0) != 0) {
      throw InputError(
          "{}: a box of {} has the angle {}, and a table does not say in what unit or about which point it is turned. "
          "Export upright boxes; or if the column is of something else, pass --columns angle=",
          source_.path, row.names[0], columns_.cell(cells, "angle"));
    }
    bool is_readable = texts.size() == 4;
    for (std::size_t i = 0; is_readable && i < 4; ++i) {
      const auto value = number_in(texts[i]);
      is_readable = value.has_value();
      region.corners[i] = value.value_or(0);
    }
    if (is_readable) return row.regions.push_back(std::move(region));
    if (!source_.gives_truth) return;
    omissions_.add(unreadable_boxes,
                   fmt::format("'{:.60}' of {} in {}", rest_of(texts, 0), row.names[0], source_.path));
  };
  Cells texts;
  if (has_named_corner_) {
    const bool has_centre = !columns_.has("x0");
    const bool has_sides = !columns_.has("x1");
    for (const char* role : {has_centre ? "centre_x" : "x0", has_centre ? "centre_y" : "y0", has_sides ? "width" : "x1",
                             has_sides ? "height" : "y1"}) {
      texts.push_back(columns_.cell(cells, role));
    }
  } else if (columns_.has("four_numbers")) {
    for (std::size_t i = 0; i < 4; ++i) texts.push_back(cell_at(cells, columns_.of_role.at("four_numbers") + i));
  } else {
    texts = split_words(columns_.cell(cells, columns_.has("box") ? "box" : "objects"), " ,;[]()\"'");
  }
  if (std::ranges::all_of(texts, is_blank)) return false;
  // Kaggle's strings have each object's class before its corners.
  const bool has_labels = !has_named_corner_ && !columns_.has("box") && columns_.has("objects");
  const std::size_t step = has_labels ? 5 : 4;
  if (texts.size() % step != 0) add_box(label, texts.size() == 4 ? std::span(texts).first(3) : texts);
  for (std::size_t first = 0; texts.size() % step == 0 && first < texts.size(); first += step) {
    add_box(has_labels ? texts[first] : label, std::span(texts).subspan(first + step - 4, 4));
  }
  return true;
}

std::optional<bool> TableBoxes::has_sides(const Rows& rows, bool is_relative, const Photos& photos,
                                          const ImageFinder& finder) const {
  if (has_named_corner_) return !columns_.has("x1");
  if (!columns_.has("box") && columns_.has("objects")) return false;
  std::int64_t boxes = 0;
  std::int64_t against_corners = 0;
  std::int64_t against_sides = 0;
  for (const auto& row : rows) {
    const auto match = finder.find(row.names.front(), source_, row.split);
    if (match.photos.empty()) continue;
    const auto size = photos[match.photos.front()].size;
    const double width = is_relative ? 1 : size.width;
    const double height = is_relative ? 1 : size.height;
    for (const auto& region : row.regions) {
      const auto [x, y, third, fourth] = region.corners;
      ++boxes;
      if (third <= x || fourth <= y) ++against_corners;
      if (x + third > 1.05 * width || y + fourth > 1.05 * height) ++against_sides;
    }
  }
  // One in a hundred may be a slip.
  const bool fit_corners = 100 * against_corners <= boxes;
  const bool fit_sides = 100 * against_sides <= boxes;
  if (fit_corners != fit_sides && !(is_relative && fit_sides)) return fit_sides;
  // COCO's order, as Hugging Face's documentation has it.
  return is_relative || columns_.has("four_numbers") || !fit_sides ? std::nullopt : std::optional(true);
}

void TableBoxes::settle(Rows& rows, const Photos& photos, const ImageFinder& finder) {
  bool is_relative = true;
  for (const auto& row : rows) {
    for (const auto& region : row.regions) is_relative = is_relative && std::ranges::max(region.corners) <= 1.5;
  }
  auto sides = has_sides(rows, is_relative, photos, finder);
  // In fractions, x and y are as often the centre as the corner.
  if (is_relative && !columns_.are_chosen && lowercase(columns_.cell(columns_.header, "x0")) == "x") sides.reset();
  const bool has_regions = std::ranges::any_of(rows, [](const Row& row) { return !row.regions.empty(); });
  if (!sides && has_regions) {
    source_.doubt =
        "has four numbers that may be corners, or a corner or a centre with a width and a height; say which with "
        "--columns, such as x0=2,y0=3,x1=4,y1=5";
  }
  for (auto& row : rows) {
    row.is_relative = is_relative;
    if (is_relative && row.size.width == 1) row.size = {};
    if (!sides) {
      row.kind = RegionKind::none;
      row.regions.clear();
    }
    for (auto& region : row.regions) {
      auto& [x0, y0, x1, y1] = region.corners;
      if (has_named_corner_ && !columns_.has("x0")) region.corners = {x0 - (x1 / 2), y0 - (y1 / 2), x1, y1};
      if (*sides) region.corners = {x0, y0, x0 + x1, y0 + y1};
    }
  }
}

}  // namespace wsol::listing
