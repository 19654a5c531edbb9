#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wsol/core/error.hpp"
#include "wsol/core/settings.hpp"

namespace wsol {

class Flags;

/// What a search varies. docs/sweeps.md has the file's format. Every fault in it is an InputError.
class SearchSpace {
 public:
  /// `source` is a file or a built-in space's name. `flags` are the training flags. Those in `fixed` are not varied.
  SearchSpace(const std::string& source, const Flags& flags, Settings fixed);

  /// The number of combinations of the grids' values.
  std::int64_t grid_size() const { return grid_size_; }
  bool has_random_values() const;
  /// The values of a trial, which depend only on `seed` and `index`. Consecutive indices go through the whole grid
  /// before any of its points is drawn for again, so that more trials extend a search evenly.
  Settings draw(std::uint64_t seed, std::int64_t index) const;
  /// As `draw`, but trials that differ only in their place in a grid of seeds share their random values, and so are
  /// repeats of each other.
  Settings draw_with_repeats(std::uint64_t seed, std::int64_t index) const;
  /// Whether a trial can have this method or architecture. The lines of other sections play no part.
  bool reaches(const std::string& section) const;
  /// The lines that are in use, which tell whether two searches are the same.
  Settings lines() const;

 private:
  enum class Distribution { grid, choice, uniform, loguniform, integer, reciprocal };
  struct Dimension {
    std::string section;  ///< An architecture or a method to which it is limited, or empty.
    std::string flag;
    Distribution distribution;
    std::vector<std::string> operands;
    std::string line;  ///< In one spelling.
  };
  void add(const std::string& section, const std::string& flag, const std::string& text);
  InputError fault(const std::string& flag, const std::string& problem) const;
  std::string draw_random(const Dimension& dimension, double uniform, const Settings& known) const;

  std::string source_;
  Settings fixed_;
  Settings defaults_;
  std::vector<Dimension> dimensions_;  ///< Each after those on which it depends.
  std::int64_t grid_size_ = 1;
};

}  // namespace wsol
