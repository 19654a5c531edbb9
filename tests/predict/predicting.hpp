#pragma once

#include "end_to_end/workspace.hpp"
#include "wsol/core/json.hpp"

namespace wsol::test {

class Predict : public Workspace {
 protected:
  /// The probe, on a trunk that needs no download.
  static constexpr const char* probe = "--architecture tiny_vit --eval_size 64 --images photos ";

  static std::string predict(int ranks, const std::string& flags) {
    return fmt::format("OMP_NUM_THREADS=1 {} wsol_dist predict --device cpu {}",
                       ranks > 1 ? fmt::format("mpirun -np {}", ranks) : "", flags);
  }
  nlohmann::json coco(const std::string& name) const { return read_json(folder / name); }
};

}  // namespace wsol::test
