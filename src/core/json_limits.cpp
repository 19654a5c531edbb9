#include "wsol/core/json_limits.hpp"

#include <vector>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

/// The position of the quote that ends the string which opens at `start`, or one past the text.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  auto position = start + 1;
  while (position < text.size() && text[position] != '"') position += text[position] == '\\' ? 2 : 1;
  return position;
}

}  // namespace

void check_json_limits(std::string_view text, std::string_view origin, std::int64_t max_bytes) {
  check_size(origin, text.size(), max_bytes);
  std::vector<int> member_counts;  // Of each array or object that is open.
  for (std::size_t position = 0; position < text.size(); ++position) {
    const char letter = text[position];
    if (letter == '"') {
      position = end_of_string(text, position);
    } else if (letter == '[' || letter == '{') {
      member_counts.push_back(0);
      if (member_counts.size() > max_nesting) {
        throw InputError("{} is nested too deeply: the limit is {} levels", origin, max_nesting);
      }
    } else if (member_counts.empty()) {
      continue;
    } else if (letter == ']' || letter == '}') {
      member_counts.pop_back();
    } else if (letter == ':' && ++member_counts.back() > max_json_members) {
      throw InputError("{} has an object with too many members: the limit is {}", origin, max_json_members);
    }
  }
}

}  // namespace wsol
