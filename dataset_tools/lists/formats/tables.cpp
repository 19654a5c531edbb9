#include "tables.hpp"

#include <algorithm>
#include <limits>

#include "../names.hpp"
#include "table_boxes.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

constexpr std::size_t head_rows = 2000;
constexpr std::size_t all_rows = std::numeric_limits<std::size_t>::max();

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

}  // namespace

/// Makes a row of each image from the table's rows, of which an image may have several.
class TableReader::RowMaker {
 public:
  RowMaker(const TableReader& reader, Source& source, const Columns& columns, const Keys& keys)
      : reader_(reader), source_(source), columns_(columns), keys_(keys), boxes_(source, columns, reader.omissions_) {}

  void add(const Cells& cells) {
    // A name without an extension may have spaces.
    const bool is_one_name = columns_.header.empty() && cells.size() > 1 && reader_.finder_.knows(rest_of(cells, 0));
    const auto name = is_one_name ? rest_of(cells, 0) : keys_.image_name(columns_.cell(cells, "image"));
    if (name.empty()) return;
    auto row = row_of(source_, name, has_boxes_ ? RegionKind::boxes : RegionKind::none);
    const bool is_there = reader_.finder_.knows(name);
    if (is_there) take_split(cells, row);
    const auto [place, is_new] = place_of_image_.emplace(row.split + ' ' + name, rows_.size());
    if (is_new) rows_.push_back(std::move(row));
    if (!is_there || is_one_name) return;

    auto& merged = rows_[place->second];
    const auto score = boxes_.number(cells, "score");
    if (score && *score > 0 && *score < 1) source_.is_prediction = true;
    const auto label = class_of(cells);
    if (has_boxes_ && boxes_.take(cells, label, score, merged)) return;
    if (score == 0) return;  // Open Images lists the classes that are absent too.
    for (auto& each : split_words(label, "|")) merged.classes.push_back(std::move(each));
    const bool is_number = parse_number(label).has_value();
    merged.class_weight = columns_.has("coarse_class") ? Weight::fallback : is_number ? Weight::hinted : Weight::stated;
  }

  Rows finish() && {
    if (has_boxes_ && source_.gives_truth) boxes_.settle(rows_, reader_.photos_, reader_.finder_);
    settle_classes();
    if (!class_doubt_.empty()) {
      if (has_boxes_ && source_.gives_truth) throw InputError("{} {}", source_.path, class_doubt_);
      // The classes may well come from elsewhere.
      source_.doubt = class_doubt_;
      for (auto& row : rows_) row.classes.clear();
    }
    const bool gives_split = std::ranges::any_of(rows_, [](const Row& row) { return !row.split.empty(); });
    const bool gives_classes = std::ranges::any_of(rows_, [](const Row& row) { return !row.classes.empty(); });
    if (columns_.has("fold") && !columns_.has("split")) {
      source_.doubt =
          fmt::format("has the column {}; --columns fold= passes over it", columns_.cell(columns_.header, "fold"));
    } else if (columns_.has("split") && !gives_split) {
      source_.doubt = "has a column of splits that is empty; --columns split= passes over it";
    } else if (columns_.has_others && !gives_split && !gives_classes && !has_boxes_ && source_.doubt.empty()) {
      source_.doubt = "names images in a table whose other columns are not known; --columns names them";
    }
    return std::move(rows_);
  }

 private:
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
      label.resize(label.size() - 2);           // As pandas leaves a whole number.
    if (has_image_extension(label)) return "";  // The path of a mask.
    if (label.starts_with('[') || label.starts_with('{')) {
      class_doubt_ = fmt::format("has a list or an object where a class's name belongs: {:.40}", label);
      return "";
    }
    for (const auto other : columns_.other_classes) {
      const auto& cell = cell_at(cells, other);
      if (label.empty() || (other_labels_.try_emplace({other, label}, cell).first->second == cell &&
                            labels_of_others_.try_emplace({other, cell}, label).first->second == label)) {
        continue;
      }
      class_doubt_ = fmt::format("has different classes in the columns {} and {}; choose one with --columns class=NAME",
                                 columns_.header[column], columns_.header[other]);
    }
    const auto named = keys_.classes.find(label);
    return named == keys_.classes.end() ? label : named->second;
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
  TableBoxes boxes_;
  bool has_boxes_ = boxes_.are_there();
  std::string class_doubt_;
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

std::string TableReader::Keys::image_name(const std::string& cell) const {
  if (const auto named = images.find(cell); named != images.end()) return named->second;
  return cell;
}

std::optional<Columns> TableReader::columns_of(const Grid& grid, const Source& source) {
  const auto& keys = keys_beside(source);
  const Grid head(grid.begin(), grid.begin() + static_cast<std::ptrdiff_t>(std::min(grid.size(), head_rows)));
  return find_columns(head, source.is_named_list ? source.split + ".txt" : source.context, chosen_,
                      [&](const std::string& cell) { return !cell.empty() && finder_.knows(keys.image_name(cell)); });
}

Rows TableReader::read_file(Source& source) {
  const auto ending = extension_of(source.context);
  const bool is_json = ending == ".jsonl" || ending == ".ndjson";
  const auto read_grid = is_json ? read_json_lines : read_delimited;
  Grid grid;
  try {
    grid = read_grid(source.path, head_rows);
    if (!columns_of(grid, source)) return {};
    if (grid.size() >= head_rows) grid = read_grid(source.path, all_rows);
  } catch (const InputError& error) {
    // Any file may end in .txt.
    if (ending != ".txt" && (source.gives_truth || !source.split.empty())) {
      throw InputError("{}. If it is not needed, leave it out with --ignore_files", error.what());
    }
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
