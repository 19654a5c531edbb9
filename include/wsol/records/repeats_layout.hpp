#pragma once

#include <vector>

#include "wsol/records/layout.hpp"
#include "wsol/records/provenance.hpp"

namespace wsol {

/// What the seeds of `wsol_dist --repeats` have in common.
struct RepeatsDefinition {
  std::int64_t first_seed = 0;
  int count = 0;
  Settings choices;       ///< The batch_size and precision that were settled when it began.
  Provenance provenance;  ///< Of the first seed.
};

/// The folder of several seeds of one experiment. Made as `RepeatsLayout{folder}`.
struct RepeatsLayout {
  static constexpr int most_seeds = 1000;

  fs::path folder;
  fs::path definition = folder / "repeats.json";
  fs::path seeds = folder / "seeds";

  RunLayout seed(std::int64_t seed) const { return {seeds / std::to_string(seed)}; }
  bool is_repeats() const { return fs::exists(definition); }

  /// Any fault is an InputError.
  RepeatsDefinition read() const;
  void write(const RepeatsDefinition& repeats) const;
  /// Of every seed that the definition names, in order, whether or not it has started.
  std::vector<RunLayout> runs() const;
};

}  // namespace wsol
