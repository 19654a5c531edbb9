#include "json.hpp"

#include "../names.hpp"
#include "columns.hpp"
#include "tables.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

/// Python writes NaN and Infinity, which are not JSON. Each becomes an empty string, and so an unreadable number.
void blank_non_numbers(std::string& text) {
  bool is_in_string = false;
  for (std::size_t position = 0; position < text.size(); ++position) {
    if (text[position] == '"') is_in_string = !is_in_string;
    if (text[position] == '\\') ++position;
    if (is_in_string || position >= text.size()) continue;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (text[position] != word.front() || text.compare(position, word.size(), word) != 0) continue;
      text.replace(position, word.size(), fmt::format("{:>{}}", R"("")", word.size()));
    }
  }
}

using Record = std::map<std::string, std::string>;

std::string cell_of(const Json& value) {
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

/// Puts each value of an object into `common` under its own key. Item i of any list goes into `parts[i]`, so that
/// {"objects": {"bbox": [a, b], "category": [c, d]}} and a list of two objects both give two parts.
void spread(const Json& value, const std::string& key, Record& common, std::vector<Record>* parts) {
  const bool is_box = value.is_array() && !value.empty() && number_of(value.front()) && is_box_column(key);
  if (value.is_object()) {
    for (const auto& [name, member] : value.items()) {
      const bool is_centre = key == "coordinates" && (name == "x" || name == "y");  // As in Create ML.
      spread(member, is_centre ? 'c' + name : name, common, parts);
    }
  } else if (value.is_array() && parts != nullptr && !is_box) {
    parts->resize(std::max(parts->size(), value.size()));
    for (std::size_t item = 0; item < value.size(); ++item) spread(value[item], key, (*parts)[item], nullptr);
  } else {
    common.emplace(key, trim(cell_of(value)));
  }
}

/// The grid's first row is the header, which grows as new keys appear.
void add_records(const Json& value, Grid& grid) {
  constexpr std::size_t most_columns = 256;
  Record common;
  std::vector<Record> parts;
  spread(value, "image", common, &parts);
  if (parts.empty()) parts.emplace_back();
  if (grid.empty()) grid.emplace_back();
  for (auto& part : parts) {
    for (const auto& [key, cell] : common) part[key] = cell;
    Cells cells;
    for (auto& [key, cell] : part) {
      auto& header = grid.front();
      const auto column = static_cast<std::size_t>(std::ranges::find(header, key) - header.begin());
      if (column >= most_columns) continue;
      if (column == header.size()) header.push_back(key);
      cells.resize(std::max(cells.size(), column + 1));
      cells[column] = std::move(cell);
    }
    grid.push_back(std::move(cells));
  }
}

/// Of a list of records or of names, or of such lists under the names of splits.
Grid grid_of(const Json& document) {
  Grid grid;
  if (document.is_array()) {
    for (const auto& record : document) add_records(record, grid);
  } else if (document.is_object()) {
    for (const auto& [key, records] : document.items()) {
      if (!records.is_array() || (split_in_name(key).empty() && !hints_at_split(key))) continue;
      for (const auto& record : records) add_records({{"split", key}, {"image", record}}, grid);
    }
  }
  return grid;
}

}  // namespace

std::string text_of(const Json& object, const char* key) { return object.contains(key) ? cell_of(object[key]) : ""; }

std::optional<double> number_of(const Json& value) {
  if (value.is_number()) return value.get<double>();
  return value.is_string() ? parse_number(trim(value.get<std::string>())) : std::nullopt;
}

std::optional<double> number_of(const Json& object, const char* key) {
  return object.contains(key) ? number_of(object[key]) : std::nullopt;
}

Grid read_json_lines(const fs::path& path, std::size_t most_rows) {
  Grid grid;
  for (DelimitedFile file(path, '\n'); grid.size() < most_rows && file.next();) {
    std::string line(file.field(0));
    blank_non_numbers(line);
    add_records(parse_json(line, fmt::format("{}:{}", path, file.line())), grid);
  }
  return grid;
}

Rows read_json_file(Source& source, TableReader& tables, Omissions& omissions) {
  auto text = read_text(source.path, max_annotation_json_bytes);
  check_json_limits(text, source.path.string(), max_annotation_json_bytes);
  blank_non_numbers(text);
  const auto mentions = [&](const char* key) { return text.find(fmt::format("\"{}\"", key)) != std::string::npos; };
  const bool is_list = trim(text).starts_with('[');
  if (!is_list && (mentions("images") || mentions("annotations"))) {
    if (auto rows = read_coco(text, source, omissions); !rows.empty()) return rows;
    source.doubt.clear();
  }
  const bool has_tasks = is_list && mentions("original_width");
  // Another tool's file need not even be sound JSON.
  if (std::ssize(text) > max_json_bytes && !has_tasks) return {};
  const auto document =
      has_tasks ? parse_json(text, source.path.string(), max_annotation_json_bytes) : Json::parse(text, nullptr, false);
  return has_tasks ? read_label_studio(document, source, omissions) : tables.read(grid_of(document), source);
}

}  // namespace wsol::listing
