#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"

namespace wsol {

/// The rows of a comma-separated list, however it was saved: with any line ending, blank lines, a header, spaces or
/// quotes around fields, or semicolons or tabs between them. Only the present row is held in memory.
class ListFile {
 public:
  /// `form`, such as "id,label", is what errors say a row should be.
  ListFile(fs::path path, std::string form);

  /// Moves to the next row, if there is one.
  bool next();
  std::int64_t line() const { return line_; }
  /// Empty fields at the end do not count.
  std::size_t field_count() const { return fields_.size(); }
  /// Throws unless the row has this many fields.
  void expect_fields(std::size_t lowest, std::size_t highest) const;
  std::string_view field(std::size_t index) const { return index < fields_.size() ? fields_[index] : ""; }
  /// A field that must be a whole number in this range, and may be written as 60.0.
  int integer(std::size_t index, std::string_view name, int lowest, int highest) const;
  /// A field that must be a path that stays inside its root.
  std::string_view path_field(std::size_t index) const;

  void set_form(std::string form) { form_ = std::move(form); }
  /// An error at this row.
  InputError fault(std::string_view what) const { return InputError("{}:{}: {}", path_, line_, what); }

 private:
  std::optional<std::string_view> next_line();
  void split(std::string_view row);

  fs::path path_;
  std::string form_;
  std::ifstream file_;
  std::string text_;  ///< Up to the next line feed.
  std::size_t position_ = std::string::npos;
  std::int64_t line_ = 0;
  bool is_first_row_ = true;
  std::vector<std::string_view> fields_;
};

/// Publishes a file of `count` rows, each with its line ending, without holding them all in memory.
void write_rows(const fs::path& path, std::int64_t count, const std::function<std::string(std::int64_t)>& row);

}  // namespace wsol
