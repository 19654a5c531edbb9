#pragma once

#include <fmt/ranges.h>

#include "wsol/eval/evaluate.hpp"
#include "wsol/maps/map_writer.hpp"

namespace wsol {

/// Gives one of several tested runs its own place for --save_scoremaps: the folder `own` under the one that was given,
/// or a file with those words in its name.
inline void set_maps_apart(EvalOptions& options, const fs::path& own) {
  options.default_scoremap_path.clear();  // That one is in the run's own folder.
  auto given = options.scoremap_path();
  if (given.empty()) return;
  if (names_map_stack(given)) {
    options.save_scoremaps = given.replace_extension(fmt::format("{}{}", fmt::join(own, "."), given.extension()));
  } else {
    options.save_scoremaps = given / own;
  }
}

}  // namespace wsol
