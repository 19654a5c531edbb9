#pragma once

#include <span>
#include <string>
#include <vector>

#include "wsol/core/files.hpp"

namespace wsol::listing {

using Cells = std::vector<std::string>;
/// A table's rows, with any title and header. They need not be of one length.
using Grid = std::vector<Cells>;

/// The first rows of a file whose cells are separated by tabs, semicolons, commas or bars, whichever most lines have.
/// Failing those it is spaces, except within a path that ends as an image's does.
Grid read_delimited(const fs::path& path, std::size_t most_rows);

/// The first rows of a file that has a JSON object on each line. The header has their keys, at any depth, and an
/// object that holds lists gives a row for each item.
Grid read_json_lines(const fs::path& path, std::size_t most_rows);

/// "" past the row's end.
const std::string& cell_at(const Cells& cells, std::size_t column);

/// The cells from `first` on, with the spaces that separated them.
std::string rest_of(std::span<const std::string> cells, std::size_t first);

/// Whether the cell is empty, or says so as n/a and NaN do.
bool is_blank(const std::string& cell);

}  // namespace wsol::listing
