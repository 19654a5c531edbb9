#pragma once

#include "wsol/check/findings.hpp"
#include "wsol/dist/device.hpp"

namespace wsol {

struct CheckOptions {
  /// Every backbone with every method. Otherwise every method on the tiny backbones, and one on each other kind.
  bool is_full = false;
  /// Makes one layer's gradient a fifth too small in every network, so that each of them must fail.
  bool plants_fault = false;
};

/// Tests the device's arithmetic and the ranks' cooperation on made-up data, and times both. Every rank returns the
/// same findings. Collective.
CheckReport run_checks(const CheckOptions& options, const Device& device, const Communicator& world);

}  // namespace wsol
