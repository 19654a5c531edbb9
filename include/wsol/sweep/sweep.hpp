#pragma once

#include <cstdint>
#include <string>

#include "wsol/core/error.hpp"
#include "wsol/core/settings.hpp"
#include "wsol/dist/communicator.hpp"

namespace wsol {

class Flags;

struct SweepOptions {
  std::string space = "protocol";
  std::int64_t trials = 0;  ///< For each point of the grid. 0 is 30, or 1 if nothing is random.
  int ranks_per_trial = 1;
  int halving_factor = 0;
  bool dry_run = false;
  int array_index = 0;
  int array_size = 0;  ///< 0 outside a job array.
  int repeats = 1;     ///< The least number of seeds with which each winner is trained and tested.

  void add_flags(Flags& flags);
};

/// Runs or continues a search in which the training flags `fixed` stay as they are, then tests each cell's winner.
/// Returns Status::stopped_early after a stop signal. Collective.
Status sweep(const SweepOptions& options, const Settings& fixed, const Communicator& world);

}  // namespace wsol
