#pragma once

#include "../image_finder.hpp"
#include "../omissions.hpp"
#include "columns.hpp"

namespace wsol::listing {

/// Reads the boxes of one table. What their numbers mean may show only once all are read.
class TableBoxes {
 public:
  TableBoxes(Source& source, const Columns& columns, Omissions& omissions);

  bool are_there() const;
  std::optional<double> number(const Cells& cells, std::string_view role) const {
    return number_in(columns_.cell(cells, role));
  }
  /// Adds the numbers as they stand to the row's regions. Returns whether the cells have any, even unreadable ones.
  bool take(const Cells& cells, const std::string& label, std::optional<double> score, Row& row);
  /// Turns them into corners. If they can be read in two ways, removes them and gives the source a doubt.
  void settle(Rows& rows, const Photos& photos, const ImageFinder& finder);

 private:
  /// A spreadsheet may write a decimal comma.
  std::optional<double> number_in(std::string cell) const;
  /// Whether the last two numbers are a width and a height. Where no column's name says, the one reading holds by
  /// which all boxes fit their images.
  std::optional<bool> has_sides(const Rows& rows, bool is_relative, const Photos& photos,
                                const ImageFinder& finder) const;

  Source& source_;
  const Columns& columns_;
  Omissions& omissions_;
  bool has_named_corner_ = false;
};

}  // namespace wsol::listing
