#include "list_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <utility>

#include "wsol/core/text.hpp"
#include "wsol/data/lists.hpp"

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

}  // namespace

ListFile::ListFile(fs::path path, std::string form) : path_(std::move(path)), form_(std::move(form)) {
  if (!fs::is_regular_file(path_)) throw InputError("there is no file {}; its lines are {}", path_, form_);
  file_.open(path_, std::ios::binary);
  if (!file_) throw InputError("cannot read {}: {}", path_, std::strerror(errno));
}

std::optional<std::string_view> ListFile::next_line() {
  if (position_ >= text_.size()) {
    if (!std::getline(file_, text_)) {
      if (file_.bad()) throw InputError("cannot read {}: {}", path_, std::strerror(errno));
      return std::nullopt;
    }
    if (text_.find('\0') != std::string::npos) throw InputError("{} is UTF-16 or binary; save it as UTF-8 text", path_);
    position_ = text_.starts_with("\xEF\xBB\xBF") ? 3 : 0;  // On any line, since people join lists with cat.
  }
  const auto line = std::string_view(text_).substr(position_, text_.find('\r', position_) - position_);
  position_ += line.size() + 1;
  ++line_;
  return line;
}

bool ListFile::next() {
  while (const auto line = next_line()) {
    split(*line);
    if (fields_.empty()) continue;
    if (!std::exchange(is_first_row_, false) || !is_heading(fields_.front())) return true;
  }
  return false;
}

void ListFile::split(std::string_view row) {
  const auto has = [](std::string_view text, char letter) { return text.find(letter) != std::string_view::npos; };
  const char separator = has(row, ',') || !has(form_, ',') ? ',' : (has(row, ';') ? ';' : '\t');
  fields_.clear();
  for (row = trim(row); !row.empty();) {
    const auto closing = row.starts_with('"') ? row.find('"', 1) : std::string_view::npos;
    const auto end = std::min(row.find(separator, closing == std::string_view::npos ? 0 : closing), row.size());
    const auto field = trim(row.substr(0, end));
    fields_.push_back(closing == field.size() - 1 && !field.empty() ? trim(field.substr(1, closing - 1)) : field);
    row = trim(row.substr(std::min(end + 1, row.size())));
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

void ListFile::expect_fields(std::size_t lowest, std::size_t highest) const {
  if (fields_.size() >= lowest && fields_.size() <= highest) return;
  const auto row = fmt::format("{}", fmt::join(fields_, ","));
  throw fault(fmt::format("'{:.200}' has {} comma-separated field{}; expected {}", row, fields_.size(),
                          fields_.size() == 1 ? "" : "s", form_));
}

int ListFile::integer(std::size_t index, std::string_view name, int lowest, int highest) const {
  const auto value = parse_number(field(index));
  if (!value || *value != std::floor(*value)) {
    throw fault(fmt::format("{} '{:.40}' is not a whole number; expected {}", name, field(index), form_));
  }
  if (*value < lowest || *value > highest) {
    throw fault(fmt::format("{} {:.40} is out of range; expected {} to {}", name, field(index), lowest, highest));
  }
  return static_cast<int>(*value);
}

std::string_view ListFile::path_field(std::size_t index) const {
  if (is_contained(field(index))) return field(index);
  throw fault(
      fmt::format("'{:.200}' is not a path inside the dataset's folder; it must not be empty, start with / or "
                  "contain ..",
                  field(index)));
}

void write_rows(const fs::path& path, std::int64_t count, const std::function<std::string(std::int64_t)>& row) {
  publish(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    for (std::int64_t index = 0; index < count; ++index) file << row(index);
    if (!file.flush()) throw Error("cannot write {}", path);
  });
}

}  // namespace wsol
