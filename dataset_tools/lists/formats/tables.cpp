#include "tables.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <set>

#include "../names.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

constexpr std::size_t head_rows = 2000;
constexpr std::size_t all_rows = std::numeric_limits<std::size_t>::max();

/// The cells from `first` on, which spaces had separated.
std::string rest_of(const Cells& cells, std::size_t first) {
  return fmt::to_string(fmt::join(std::span(cells).subspan(std::min(first, cells.size())), " "));
}

/// Of rows that are a key and a name. Empty unless the file is such a table.
std::unordered_map<std::string, std::string> read_key_table(const fs::path& path) {
  std::unordered_map<std::string, std::string> names;
  if (!fs::is_regular_file(path)) return names;
  for (const auto& cells : read_delimited(path, all_rows)) {
    if (cells.size() < 2 || has_image_extension(cells[0])) continue;
    names.emplace(cells[0], rest_of(cells, 1));
  }
  return names;
}

bool is_blank(const std::string& cell) {
  static const std::set<std::string> blanks{"", "-", "[]", "n/a", "na", "nan", "none", "null"};
  return blanks.contains(lowercase(cell));
}

}  // namespace

/// Makes a row of each image from the table's rows, of which an image may have several.
class TableReader::RowMaker {
 public:
  RowMaker(const TableReader& reader, Source& source, const Columns& columns, const Keys& keys)
      : reader_(reader), source_(source), columns_(columns), keys_(keys) {
    const bool has_corner =
        (columns.has("x0") && columns.has("y0")) || (columns.has("centre_x") && columns.has("centre_y"));
    const bool has_extent = (columns.has("x1") && columns.has("y1")) || (columns.has("width") && columns.has("height"));
    has_boxes_ =
        (has_corner && has_extent) || columns.has("box") || columns.has("objects") || columns.has("four_numbers");
    has_named_corner_ = has_corner && has_extent;
  }

  void add(const Cells& cells) {
    // A name without an extension may have spaces.
    const bool is_one_name = columns_.header.empty() && cells.size() > 1 && reader_.finder_.knows(rest_of(cells, 0));
    const auto name = is_one_name ? rest_of(cells, 0) : reader_.image_name(columns_.cell(cells, "image"), keys_);
    if (name.empty()) return;
    auto row = row_of(source_, name, has_boxes_ ? RegionKind::boxes : RegionKind::none);
    const bool is_there = reader_.finder_.knows(name);
    if (is_there) take_split(cells, row);
    const auto [place, is_new] = place_of_image_.emplace(row.split + ' ' + name, rows_.size());
    if (is_new) rows_.push_back(std::move(row));
    if (!is_there || is_one_name) return;

    auto& merged = rows_[place->second];
    const auto score = number(columns_.cell(cells, "score"));
    if (score && *score > 0 && *score < 1) source_.is_prediction = true;
    const auto label = class_of(cells);
    if (has_boxes_ && take_boxes(cells, label, score, merged)) return;
    if (score == 0) return;  // Open Images lists the classes that are absent too.
    for (auto& each : split_words(label, "|")) merged.classes.push_back(std::move(each));
    const bool is_number = parse_number(label).has_value();
    merged.class_weight = columns_.has("coarse_class") ? Weight::fallback : is_number ? Weight::hinted : Weight::stated;
  }

  Rows finish() && {
    if (has_boxes_ && source_.gives_truth) settle_boxes();
    settle_classes();
    const bool gives_split = std::ranges::any_of(rows_, [](const Row& row) { return !row.split.empty(); });
    const bool gives_classes = std::ranges::any_of(rows_, [](const Row& row) { return !row.classes.empty(); });
    if (columns_.has("fold") && !columns_.has("split")) {
      source_.doubt =
          fmt::format("has the column {}; --columns fold= passes over it", columns_.cell(columns_.header, "fold"));
    } else if (columns_.has_others && !gives_split && !gives_classes && !has_boxes_ && source_.doubt.empty()) {
      source_.doubt = "names images in a table whose other columns are not known; --columns names them";
    }
    return std::move(rows_);
  }

 private:
  /// A spreadsheet may write a decimal comma.
  std::optional<double> number(std::string cell) const {
    if (const auto comma = cell.find(','); comma != std::string::npos) {
      if (cell.size() - comma == 4 && !cell.starts_with('0') && parse_number(cell.substr(0, comma))) {
        throw InputError("{}: '{}' may be thousands or a fraction; write numbers as 1234 or 1.234", source_.path, cell);
      }
      cell[comma] = '.';
    }
    return parse_number(cell);
  }

  void take_split(const Cells& cells, Row& row) const {
    // A plain list is named for its split on purpose, and a table of classes or boxes perhaps only for its origin.
    const bool is_plain_list = !has_boxes_ && (columns_.header.empty() || !columns_.has("class"));
    if (is_plain_list && is_named_for_split_ && row.split_weight == Weight::hinted) row.split_weight = Weight::stated;
    const auto refuse = [&](const char* role, const char* expected) {
      return InputError(
          "{}: the split of {} is '{}'; expected {}. --columns split=NAME names another column, split= none, and "
          "--ignore_files leaves out the file",
          source_.path, row.names.front(), columns_.cell(cells, role), expected);
    };
    if (const auto& name = columns_.cell(cells, "split"); !is_blank(name)) {
      if (split_in_name(name).empty() && lowercase(name) != "restval") throw refuse("split", "train, val or test");
      return state_split(row, name);
    }
    if (columns_.has("split_number")) {
      const auto place = parse_number(columns_.cell(cells, "split_number"));
      if (place != 0 && place != 1 && place != 2) throw refuse("split_number", "0, 1 or 2");
      return state_split(row, split_names.at(static_cast<std::size_t>(*place)));
    }
    std::string split;
    for (const char* role : {"is_train", "is_val", "is_test"}) {
      if (!columns_.has(role)) continue;
      const auto word = lowercase(columns_.cell(cells, role));
      if (is_yes(word)) return state_split(row, role);
      if (parse_number(word) != 0 && word != "false" && word != "no") throw refuse(role, "1 or 0");
      if (split.empty()) split = columns_.has("is_train") ? "test" : "train";
    }
    if (split.empty()) return;
    // What is left of the others may be divided further by another file.
    row.split = split;
    row.split_weight = Weight::hinted;
  }

  std::string class_of(const Cells& cells) {
    const char* role = columns_.has("class") ? "class" : "coarse_class";
    if (!columns_.has(role)) return "";
    const auto column = columns_.of_role.find(role)->second;
    const auto is_before = [&](const auto& other) { return other.second <= column; };
    const bool runs_to_end =
        columns_.header.empty() && !columns_.are_chosen && std::ranges::all_of(columns_.of_role, is_before);
    auto label = runs_to_end ? rest_of(cells, column) : cell_at(cells, column);
    if (label.ends_with(".0") && parse_number(label))
      label.resize(label.size() - 2);  // As pandas leaves a whole number.
    if (label.starts_with('[') || label.starts_with('{')) {
      source_.doubt = fmt::format("has a list or an object where a class's name belongs: {:.40}", label);
      return "";
    }
    for (const auto other : columns_.other_classes) {
      const auto& cell = cell_at(cells, other);
      if (label.empty() || (other_labels_.try_emplace({other, label}, cell).first->second == cell &&
                            labels_of_others_.try_emplace({other, cell}, label).first->second == label)) {
        continue;
      }
      throw InputError("{}: the columns {} and {} give different classes; choose one with --columns class=NAME",
                       source_.path, columns_.header[column], columns_.header[other]);
    }
    const auto named = keys_.classes.find(label);
    return named == keys_.classes.end() ? label : named->second;
  }

  /// Returns whether the row has any, even if they cannot be read.
  bool take_boxes(const Cells& cells, const std::string& label, std::optional<double> score, Row& row) {
    const auto side = [&](const char* role) {
      return static_cast<int>(std::clamp<double>(parse_number(columns_.cell(cells, role)).value_or(0), 0, 1e9));
    };
    row.size = {side("image_width"), side("image_height")};
    const auto add_box = [&](const std::string& category, std::span<const std::string> texts) {
      Region region{.category = category, .score = score, .is_ignored = is_yes(columns_.cell(cells, "ignore"))};
      bool is_readable = texts.size() == 4 && number(columns_.cell(cells, "angle")).value_or(0) == 0;
      for (std::size_t i = 0; is_readable && i < 4; ++i) {
        const auto value = number(texts[i]);
        is_readable = value.has_value();
        region.corners[i] = value.value_or(0);
      }
      if (is_readable) return row.regions.push_back(std::move(region));
      if (!source_.gives_truth) return;
      reader_.omissions_.add(
          unreadable_boxes,
          fmt::format("'{:.60}' of {} in {}", rest_of({texts.begin(), texts.end()}, 0), row.names[0], source_.path));
    };
    Cells texts;
    if (has_named_corner_) {
      const bool has_centre = !columns_.has("x0");
      const bool has_sides = !columns_.has("x1");
      for (const char* role : {has_centre ? "centre_x" : "x0", has_centre ? "centre_y" : "y0",
                               has_sides ? "width" : "x1", has_sides ? "height" : "y1"}) {
        texts.push_back(columns_.cell(cells, role));
      }
    } else if (columns_.has("four_numbers")) {
      for (std::size_t i = 0; i < 4; ++i) texts.push_back(cell_at(cells, columns_.of_role.at("four_numbers") + i));
    } else {
      texts = split_words(columns_.cell(cells, columns_.has("box") ? "box" : "objects"), " ,;[]()");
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

  /// Whether the last two numbers are a width and a height. Where no column's name says, the one reading holds by
  /// which all boxes fit their images.
  std::optional<bool> has_sides(bool is_relative) const {
    if (has_named_corner_) return !columns_.has("x1");
    if (!columns_.has("box") && columns_.has("objects")) return false;
    std::int64_t boxes = 0;
    std::int64_t against_corners = 0;
    std::int64_t against_sides = 0;
    for (const auto& row : rows_) {
      const auto match = reader_.finder_.find(row.names.front(), source_, row.split);
      if (match.photos.empty()) continue;
      const auto size = reader_.photos_[match.photos.front()].size;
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

  void settle_boxes() {
    bool is_relative = true;
    for (const auto& row : rows_) {
      for (const auto& region : row.regions) is_relative = is_relative && std::ranges::max(region.corners) <= 1.5;
    }
    auto sides = has_sides(is_relative);
    // In fractions, x and y are as often the centre as the corner.
    if (is_relative && !columns_.are_chosen && lowercase(columns_.cell(columns_.header, "x0")) == "x") sides.reset();
    const bool has_regions = std::ranges::any_of(rows_, [](const Row& row) { return !row.regions.empty(); });
    if (!sides && has_regions) {
      source_.doubt =
          "has four numbers that may be corners, or a corner or a centre with a width and a height; say which with "
          "--columns, such as x0=2,y0=3,x1=4,y1=5";
    }
    for (auto& row : rows_) {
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

  void settle_classes() {
    // A column that only counts the rows.
    constexpr std::size_t fewest_to_tell = 10;
    const auto first = rows_.empty() || rows_[0].classes.empty() ? std::nullopt : parse_number(rows_[0].classes[0]);
    bool is_counter = first && columns_.header.empty() && !columns_.are_chosen && rows_.size() >= fewest_to_tell;
    for (std::size_t row = 0; is_counter && row < rows_.size(); ++row) {
      is_counter =
          !rows_[row].classes.empty() && parse_number(rows_[row].classes[0]) == *first + static_cast<double>(row);
    }
    // Where some images have a class and no box, the class of a box is its image's too.
    const bool has_bare_classes = std::ranges::any_of(rows_, [](const Row& row) { return !row.classes.empty(); });
    for (auto& row : rows_) {
      if (is_counter) row.classes.clear();
      for (const auto& region : row.regions) {
        if (has_bare_classes && !region.category.empty()) row.classes.push_back(region.category);
      }
    }
  }

  const TableReader& reader_;
  Source& source_;
  const Columns& columns_;
  const Keys& keys_;
  bool is_named_for_split_ =
      !split_in_name(without_extension(file_name_of(source_.context))).empty() || source_.is_named_list;
  bool has_boxes_ = false;
  bool has_named_corner_ = false;
  Rows rows_;
  std::unordered_map<std::string, std::size_t> place_of_image_;
  /// By column and value, to check that columns of classes match one to one.
  std::map<std::pair<std::size_t, std::string>, std::string> other_labels_;
  std::map<std::pair<std::size_t, std::string>, std::string> labels_of_others_;
};

const TableReader::Keys& TableReader::keys_beside(const Source& source) {
  const auto folder = source.path.parent_path();
  const auto [place, is_new] = keys_.try_emplace(folder);
  auto& keys = place->second;
  if (!is_new) return keys;
  keys.images = read_key_table(folder / "images.txt");
  std::erase_if(keys.images, [](const auto& entry) { return !has_image_extension(entry.second); });
  keys.classes = read_key_table(folder / "classes.txt");
  std::erase_if(keys.classes, [](const auto& entry) { return !parse_number(entry.first); });
  std::map<std::string, int> uses;
  for (const auto& [key, name] : keys.classes) ++uses[name];
  for (auto& [key, name] : keys.classes) {
    if (uses.at(name) > 1) name += fmt::format(" ({})", key);
  }
  return keys;
}

std::string TableReader::image_name(const std::string& cell, const Keys& keys) const {
  if (const auto named = keys.images.find(cell); named != keys.images.end()) return named->second;
  const auto first_word = cell.substr(0, cell.find(' '));
  return has_image_extension(first_word) && !finder_.knows(cell) ? first_word : cell;
}

std::optional<Columns> TableReader::columns_of(const Grid& grid, const Source& source) {
  const auto& keys = keys_beside(source);
  const Grid head(grid.begin(), grid.begin() + static_cast<std::ptrdiff_t>(std::min(grid.size(), head_rows)));
  return find_columns(head, source.is_named_list ? source.split + ".txt" : source.context, chosen_,
                      [&](const std::string& cell) { return !cell.empty() && finder_.knows(image_name(cell, keys)); });
}

Rows TableReader::read_file(Source& source) {
  const bool is_json = source.context.ends_with(".jsonl") || source.context.ends_with(".ndjson");
  const auto read_grid = is_json ? read_json_lines : read_delimited;
  Grid grid;
  try {
    grid = read_grid(source.path, head_rows);
    if (!columns_of(grid, source)) return {};
    if (grid.size() >= head_rows) grid = read_grid(source.path, all_rows);
  } catch (const InputError& error) {
    source.doubt = fmt::format("cannot be read: {}", error.what());
    return {};
  }
  return read(grid, source);
}

Rows TableReader::read(const Grid& grid, Source& source) {
  auto columns = columns_of(grid, source);
  if (!columns) return {};
  are_chosen_columns_used_ = are_chosen_columns_used_ || columns->are_chosen;
  const auto& keys = keys_beside(source);
  if (!keys.images.empty() && source.path.filename() == "images.txt") columns->has_others = false;
  RowMaker maker(*this, source, *columns, keys);
  for (const auto& cells : std::span(grid).subspan(columns->first_row)) maker.add(cells);
  return std::move(maker).finish();
}

void TableReader::check_chosen_columns() const {
  const auto is_named = [](const auto& role) { return !role.second.empty(); };
  if (are_chosen_columns_used_ || std::ranges::none_of(chosen_, is_named)) return;
  throw omissions_.refusal("no table of the images has all the columns that --columns names");
}

}  // namespace wsol::listing
