#include "list_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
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

ListFile::ListFile(fs::path path, std::string form)
    : path_(std::move(path)), form_(std::move(form)), text_(read_text(path_)) {}

bool ListFile::next() {
  const std::string_view text = text_;
  while (position_ < text.size()) {
    auto end = position_;
    while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
    ++line_;
    split(text.substr(position_, end - position_));
    position_ = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    if (fields_.empty()) continue;
    if (!std::exchange(is_first_row_, false) || !is_heading(fields_.front())) return true;
  }
  return false;
}

void ListFile::split(std::string_view row) {
  fields_.clear();
  for (row = trim(row); !row.empty();) {
    const auto closing = row.starts_with('"') ? row.find('"', 1) : std::string_view::npos;
    const auto end = std::min(row.find(',', closing == std::string_view::npos ? 0 : closing), row.size());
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

}  // namespace wsol
