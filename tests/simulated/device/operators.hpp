#pragma once

namespace wsol::simulated {

/// Gives CUDA's dispatch key a kernel for every operator. Each refuses what CUDA's would, and then runs the CPU's.
void install_operators();

}  // namespace wsol::simulated
