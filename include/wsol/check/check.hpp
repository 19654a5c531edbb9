#pragma once

#include "wsol/check/findings.hpp"
#include "wsol/dist/device.hpp"

namespace wsol {

struct CheckOptions {
  /// Every backbone, and every method on the smallest of each family. Otherwise every method on the tiny backbones, and
  /// one on each of the benchmark's.
  bool is_full = false;
  /// If either is set, the networks are all those that have it.
  std::string architecture;
  std::string method;
  /// Makes one layer's gradient a fifth too small in every network, so that each of them must fail.
  bool plants_fault = false;
  bool measures_speeds = true;
  int crop_size = 64;  ///< For the method of --method_file, which is then all that is checked.
};

/// Tests the device's arithmetic and the ranks' cooperation on made-up data, and may time both. Every rank returns the
/// same findings. Collective.
CheckReport run_checks(const CheckOptions& options, const Device& device, const Communicator& world);

}  // namespace wsol
