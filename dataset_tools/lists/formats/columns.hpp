#pragma once

#include <functional>
#include <map>
#include <optional>

#include "grid.hpp"

namespace wsol::listing {

/// What --columns gives: for a role such as "x0", a column's name or its number from 1, or "" for none.
using ChosenColumns = std::map<std::string, std::string>;

ChosenColumns parse_columns_flag(const std::vector<std::string>& items);

/// What a table's columns are.
struct Columns {
  std::map<std::string, std::size_t, std::less<>> of_role;  ///< The roles are those of columns.cpp.
  Cells header;                                             ///< Empty if there is none.
  std::size_t first_row = 0;
  std::vector<std::size_t> other_classes;  ///< More columns that are named as classes are.
  bool are_chosen = false;                 ///< Whether --columns fits the table.
  bool has_others = false;                 ///< Columns of no role.

  bool has(std::string_view role) const { return of_role.contains(role); }
  /// "" if no column has the role.
  const std::string& cell(const Cells& cells, std::string_view role) const;
};

/// Whether a column of this name holds all four numbers of a box.
bool is_box_column(std::string_view name);

/// From the header, or else from the file's name, or else from the cells. Nothing if the table is not one of images.
/// `head` is its first rows, and `context` its path.
std::optional<Columns> find_columns(const Grid& head, const std::string& context, const ChosenColumns& chosen,
                                    const std::function<bool(const std::string&)>& names_image);

}  // namespace wsol::listing
