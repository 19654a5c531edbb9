#include "wsol/core/delimited.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <utility>

#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

/// Only a name that is nothing but these words is a heading, so that no image is ever taken for one.
bool is_heading(std::string_view field) {
  static constexpr auto headings = std::to_array<std::string_view>(
      {"id", "ids", "image", "images", "imageid", "img", "file", "filename", "filepath", "name", "path"});
  const auto words = split_words(lowercase(field), " _-#");
  return !words.empty() &&
         std::ranges::all_of(words, [](const auto& word) { return std::ranges::count(headings, word) > 0; });
}

bool contains(std::string_view text, char letter) { return text.find(letter) != std::string_view::npos; }

/// The length, with both quotes, of the quoted text that `row` starts with; or 0. Within it a quote is doubled.
std::size_t quoted_length(std::string_view row) {
  if (!row.starts_with('"')) return 0;
  auto quote = row.find('"', 1);
  while (quote != std::string_view::npos && row.substr(quote).starts_with("\"\"")) quote = row.find('"', quote + 2);
  return quote == std::string_view::npos ? 0 : quote + 1;
}

}  // namespace

DelimitedFile::DelimitedFile(fs::path path, std::string form, Separators separators)
    : path_(std::move(path)), form_(std::move(form)), separators_(separators) {
  if (!fs::is_regular_file(path_)) throw InputError("there is no file {}; its lines are {}", path_, form_);
  check_file_size(path_, max_list_bytes);
  file_.open(path_, std::ios::binary);
  if (!file_) throw InputError("cannot read {}: {}", path_, std::strerror(errno));
}

DelimitedFile::DelimitedFile(fs::path path, char separator) : DelimitedFile(std::move(path), "a table's rows") {
  only_separator_ = separator;
  is_first_row_ = false;
}

bool DelimitedFile::read_block() {
  constexpr std::streamsize block_bytes = 1 << 16;
  block_.resize(block_bytes);
  file_.read(block_.data(), block_bytes);
  if (file_.bad()) throw InputError("cannot read {}: {}", path_, std::strerror(errno));
  block_.resize(file_.gcount());
  position_ = 0;
  if (contains(block_, '\0')) throw InputError("{} is UTF-16 or binary; save it as UTF-8 text", path_);
  return !block_.empty();
}

bool DelimitedFile::read_line() {
  line_.clear();
  ++line_number_;
  while (position_ < block_.size() || read_block()) {
    if (std::exchange(follows_carriage_return_, false) && block_[position_] == '\n') ++position_;
    const auto rest = std::string_view(block_).substr(position_);
    const auto* ending = std::ranges::find_if(rest, [](char letter) { return letter == '\n' || letter == '\r'; });
    line_.append(rest.begin(), ending);
    if (std::ssize(line_) > max_line_bytes) {
      throw fault(fmt::format("the line is too long: the limit is {} bytes; expected {}", max_line_bytes, form_));
    }
    position_ += ending - rest.begin();
    if (ending == rest.end()) continue;
    follows_carriage_return_ = *ending == '\r';
    ++position_;
    return true;
  }
  return !line_.empty();
}

bool DelimitedFile::next() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (read_line()) {
    // On any line, since people join lists with cat.
    if (line_.starts_with(byte_order_mark)) line_.erase(0, byte_order_mark.size());
    split_line();
    if (fields_.empty()) continue;
    if (!std::exchange(is_first_row_, false) || !is_heading(fields_.front())) return true;
  }
  return false;
}

std::string_view DelimitedFile::separators_of_line() const {
  if (!only_separator_.empty()) return only_separator_;
  if (separators_ == Separators::any) return ",;\t";
  if (contains(line_, ',') || !contains(form_, ',')) return ",";
  return contains(line_, ';') ? ";" : "\t";
}

/// Rewrites that part of the line in place.
std::string_view DelimitedFile::unquote(std::string_view quoted) {
  char* text = &line_[quoted.data() - line_.data()];
  std::size_t length = 0;
  for (std::size_t from = 1; from + 1 < quoted.size(); ++from) {
    if (text[from] == '"') ++from;
    text[length++] = text[from];
  }
  return trim({text, length});
}

void DelimitedFile::split_line() {
  const auto separators = separators_of_line();
  fields_.clear();
  const bool counts_every_tab = separators_ == Separators::any || only_separator_ == "\t";
  for (auto row = only_separator_ == "\t" ? std::string_view(line_) : trim(line_); !row.empty();) {
    const auto quoted = quoted_length(row);
    const auto found = separators.size() == 1 ? row.find(separators[0], quoted) : row.find_first_of(separators, quoted);
    const auto field = trim(row.substr(0, found));
    fields_.push_back(quoted > 0 && quoted == field.size() ? unquote(field) : field);
    has_empty_tail_ = found != std::string_view::npos || fields_.back().empty();
    if (found == std::string_view::npos) break;
    // Tabs that align a list's columns are padding. Where any tab separates, a second one leaves a field empty.
    const char* padding = counts_every_tab && row[found] == '\t' ? " " : " \t";
    row.remove_prefix(std::min(row.find_first_not_of(padding, found + 1), row.size()));
  }
  if (line_.ends_with('\t')) has_empty_tail_ = true;
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

void DelimitedFile::expect_fields(std::size_t lowest, std::size_t highest) const {
  if (fields_.size() >= lowest && fields_.size() <= highest) return;
  const auto row = fmt::format("{}", fmt::join(fields_, ","));
  throw fault(fmt::format("'{:.200}' has {} comma-separated field{}; expected {}", row, fields_.size(),
                          fields_.size() == 1 ? "" : "s", form_));
}

int DelimitedFile::integer(std::size_t index, std::string_view name, int lowest, int highest) const {
  const auto value = parse_number(field(index));
  if (!value || *value != std::floor(*value)) {
    throw fault(fmt::format("{} '{:.40}' is not a whole number; expected {}", name, field(index), form_));
  }
  return static_cast<int>(number(index, name, lowest, highest));
}

double DelimitedFile::number(std::size_t index, std::string_view name, int lowest, int highest) const {
  const auto value = parse_number(field(index));
  if (!value) throw fault(fmt::format("{} '{:.40}' is not a number; expected {}", name, field(index), form_));
  if (*value < lowest || *value > highest) {
    throw fault(fmt::format("{} {:.40} is out of range; expected {} to {}", name, field(index), lowest, highest));
  }
  return *value;
}

std::string_view DelimitedFile::path_field(std::size_t index) const {
  if (is_contained(field(index))) return field(index);
  throw fault(
      fmt::format("'{:.200}' is not a path inside the dataset's folder; it must not be empty, start with / or "
                  "contain ..",
                  field(index)));
}

std::string delimited_line(std::span<const std::string_view> fields) {
  const auto is_special = [](char letter) {
    return letter == ',' || letter == '"' || letter == '\r' || letter == '\n';
  };
  std::string line;
  for (const auto& field : fields) {
    if (&field != fields.data()) line += ',';
    if (std::ranges::none_of(field, is_special)) {
      line += field;
      continue;
    }
    line += '"';
    for (const char letter : field) line.append(letter == '"' ? 2 : 1, letter);
    line += '"';
  }
  return line + '\n';
}

std::string csv_line(const std::vector<std::string>& fields) {
  auto safe = fields;
  for (auto& field : safe) {
    const bool is_formula = field.find_first_of("=+-@\t\r") == 0 && !parse_number(field);
    if (is_formula) field.insert(0, "'");
  }
  return delimited_line(std::vector<std::string_view>(safe.begin(), safe.end()));
}

bool is_contained(std::string_view path) {
  return !path.empty() && !path.starts_with('/') && path != ".." && !path.starts_with("../") &&
         !path.ends_with("/..") && path.find("/../") == std::string_view::npos;
}

void write_rows(const fs::path& path, std::int64_t count, const std::function<std::string(std::int64_t)>& row) {
  publish(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    for (std::int64_t index = 0; index < count; ++index) file << row(index);
    if (!file.flush()) throw Error("cannot write {}", path);
  });
}

}  // namespace wsol
