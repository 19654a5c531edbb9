#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "wsol/check/findings.hpp"
#include "wsol/models/probe.hpp"

namespace wsol {

/// Compares two runs of a network layer by layer.
///
/// Run freely, a deep network in bf16 drifts so far from float64, as ReLUs and pools decide differently, that a wrong
/// layer is lost in the noise. So the second run is given the first one's value at each probe, and its gradient on the
/// way back, once it has compared them with its own. Each difference is then the work of one layer.
class Tape {
 public:
  /// Runs `work`, keeping what passes each probe. The layer `faulty_layer` passes back 4/5 of its gradient.
  void record(const std::function<void()>& work, std::optional<int> faulty_layer = {});
  /// Runs `work`, which must reach the same probes in float64 on the CPU.
  void replay(const std::function<void()>& work, Finding& finding);

 private:
  struct Entry {
    at::Tensor value;
    at::Tensor gradient;
  };
  std::deque<Entry> entries_;  ///< Hooks point into it.
};

}  // namespace wsol
