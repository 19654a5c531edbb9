#pragma once

#include "end_to_end/workspace.hpp"

namespace wsol::test {

/// A workspace whose commands can be given the simulated GPU.
class Simulated : public Workspace {
 protected:
  static std::string on_gpu(const std::string& command) {
    return fmt::format("PATH='{}':$PATH PYTHONPATH='{}' {} --device cuda", SIMULATED_PROGRAMS,
                       source_folder() / "tests/simulated/python", command);
  }
};

}  // namespace wsol::test
