#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"

/// The one reader and the one writer of delimited text.
namespace wsol {

enum class Separators {
  one_kind,  ///< Commas; or in a row without any, semicolons; or else tabs. The others may then stand in a field.
  any        ///< Each comma, semicolon and tab outside quotes.
};

/// The rows of a comma-separated file, however it was saved: with any line ending, blank lines, a header, spaces or
/// quotes around fields, or semicolons or tabs between them. Only the present row is held in memory. A file or a line
/// past its limit (limits.hpp) is an InputError.
class DelimitedFile {
 public:
  /// `form`, such as "id,label", is what errors say a row should be. If it has one field, only commas separate.
  DelimitedFile(fs::path path, std::string form, Separators separators = Separators::one_kind);
  /// For a table whose columns are not known beforehand: only `separator` separates, and the header is a row too.
  DelimitedFile(fs::path path, char separator);

  /// Moves to the next row, if there is one.
  bool next();
  std::int64_t line() const { return line_number_; }
  /// Empty fields at the end do not count.
  std::size_t field_count() const { return fields_.size(); }
  /// Whether the row ends in empty fields.
  bool has_empty_tail() const { return has_empty_tail_; }
  /// Throws unless the row has this many fields.
  void expect_fields(std::size_t lowest, std::size_t highest) const;
  /// Valid until the next row.
  std::string_view field(std::size_t index) const { return index < fields_.size() ? fields_[index] : ""; }
  /// A field that must be a whole number in this range, and may be written as 60.0.
  int integer(std::size_t index, std::string_view name, int lowest, int highest) const;
  /// A field that must be a number in this range.
  double number(std::size_t index, std::string_view name, int lowest, int highest) const;
  /// A field that must be a path that stays inside its root.
  std::string_view path_field(std::size_t index) const;

  void set_form(std::string form) { form_ = std::move(form); }
  /// An error at this row.
  InputError fault(std::string_view what) const { return InputError("{}:{}: {}", path_, line_number_, what); }

 private:
  bool read_block();
  bool read_line();
  std::string_view separators_of_line() const;
  std::string_view unquote(std::string_view quoted);
  void split_line();

  fs::path path_;
  std::string form_;
  Separators separators_;
  std::string only_separator_;
  std::ifstream file_;
  std::string block_;
  std::size_t position_ = 0;  ///< In the block.
  bool follows_carriage_return_ = false;
  std::string line_;
  std::int64_t line_number_ = 0;
  bool is_first_row_ = true;
  bool has_empty_tail_ = false;
  std::vector<std::string_view> fields_;
};

/// One comma-separated line, with its newline, and with quotes around the fields that need them.
std::string delimited_line(std::span<const std::string_view> fields);
inline std::string delimited_line(std::initializer_list<std::string_view> fields) {
  return delimited_line(std::span(fields.begin(), fields.size()));
}

/// Publishes a file of `count` rows, each with its line ending, without holding them all in memory.
void write_rows(const fs::path& path, std::int64_t count, const std::function<std::string(std::int64_t)>& row);

/// Whether `path` stays inside whatever folder it is appended to.
bool is_contained(std::string_view path);

}  // namespace wsol
