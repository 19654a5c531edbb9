#pragma once

#include "workspace.hpp"
#include "wsol/sweep/summary.hpp"

namespace wsol::test {

class Sweeps : public Workspace {
 protected:
  Sweeps() { write_file(folder / "lr.space", "lr = loguniform 1e-4 0.05\n"); }

  static std::string sweep(int ranks, const std::string& name, const std::string& flags) {
    return fmt::format("OMP_NUM_THREADS=1 mpirun -np {} wsol_dist sweep {} --experiment_name {} {}", ranks, quick, name,
                       flags);
  }
  SweepSummary summary_of(const std::string& name) const {
    return read_sweep_summary(folder / "train_log" / name).value();
  }
  std::vector<std::string> statuses_of(const std::string& name) const {
    std::vector<std::string> statuses;
    for (const auto& trial : summary_of(name).trials) statuses.push_back(name_of(trial.status));
    return statuses;
  }
};

}  // namespace wsol::test
