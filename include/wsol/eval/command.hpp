#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/sources.hpp"
#include "wsol/shards/options.hpp"

namespace wsol {

/// `wsol_dist evaluate`, but for the flags that name a model.
struct EvaluateCommand {
  DataOptions data;
  std::string split = "test";
  int num_val_sample_per_class = 0;
  SourceOptions source;
  EvalOptions eval;
  std::filesystem::path thresholds_from;
  std::int64_t seed = 0;
  std::filesystem::path output;    ///< Empty only prints the table.
  std::vector<std::string> notes;  ///< The caller's, for the result.

  void add_flags(Flags& flags);

  /// Opens the split, evaluates `maps`, prints the table and writes the result with `settings` in it. `side` is
  /// SplitRequest::side: the size at which `maps` reads the images, or 0. Collective.
  Result run(MapSource& maps, int side, Settings settings, const Communicator& group) const;
};

}  // namespace wsol
