#pragma once

#include <unordered_map>

#include "../image_finder.hpp"
#include "columns.hpp"
#include "formats.hpp"

namespace wsol::listing {

/// The one reader of tables, whether they list a split, give classes or hold boxes.
class TableReader {
 public:
  TableReader(const Photos& photos, const ImageFinder& finder, ChosenColumns chosen, Omissions& omissions)
      : photos_(photos), finder_(finder), chosen_(std::move(chosen)), omissions_(omissions) {}

  /// Delimited text, or JSON lines. One that cannot be read is an InputError if it plainly matters, and
  /// otherwise gives no rows and a doubt that says why.
  Rows read_file(Source& source);
  Rows read(const Grid& grid, Source& source);

  /// Throws an InputError if --columns was given and fitted no table.
  void check_chosen_columns() const;

 private:
  /// What the numbers in a folder's tables stand for, by its images.txt and classes.txt.
  struct Keys {
    std::unordered_map<std::string, std::string> images;
    std::unordered_map<std::string, std::string> classes;

    std::string image_name(const std::string& cell) const;
  };
  class RowMaker;

  const Keys& keys_beside(const Source& source);
  std::optional<Columns> columns_of(const Grid& grid, const Source& source);

  const Photos& photos_;
  const ImageFinder& finder_;
  ChosenColumns chosen_;
  Omissions& omissions_;
  std::map<fs::path, Keys> keys_;
  bool are_chosen_columns_used_ = false;
};

}  // namespace wsol::listing
