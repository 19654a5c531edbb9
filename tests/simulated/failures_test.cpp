// One rank fails on the simulated GPU, while the other waits for it inside NCCL.
#include "simulated_workspace.hpp"

namespace wsol::test {

class SimulatedFailure : public Simulated {
 protected:
  /// Two ranks, of which only the second has `settings` in its environment.
  static std::string with_rank_1(const std::string& settings, const std::string& command) {
    const auto program = fmt::format("'{}/wsol_dist' {} --device cuda", SIMULATED_PROGRAMS, command);
    return fmt::format("OMP_NUM_THREADS=1 mpirun -np 1 {0} : -np 1 env {1} {0}", program, settings);
  }

  /// Two trials in turn, on both ranks.
  std::string sweep(const std::string& space) const {
    write_file(folder / "search.space", space + "\n");
    return "sweep --dataset Shapes --architecture tiny --epochs 1 --workers 1 --space search.space --ranks_per_trial 2 "
           "--experiment_name search";
  }

  /// One trial has run out of memory, and the other has been tested.
  void expect_one_trial_lost(const std::string& output, const std::string& message) const {
    EXPECT_EQ(occurrences(read_file(file_of("search", "trials.csv")), "out_of_memory"), 1) << output;
    EXPECT_THAT(run_ok("cat train_log/search/trials/*/trial.*"), HasSubstr(message));
    EXPECT_EQ(result_of("search").images, 12);
  }

  /// A failure that happens once costs a second attempt, on new process groups.
  void expect_one_trial_retried(const std::string& output, const std::string& message) const {
    EXPECT_THAT(output, AllOf(HasSubstr("what ran out of memory: trial 0 ("), HasSubstr(message)));
    EXPECT_EQ(occurrences(read_file(file_of("search", "trials.csv")), "finished"), 2) << output;
    EXPECT_EQ(result_of("search").images, 12);
  }
};

TEST_F(SimulatedFailure, ARankThatRunsOutOfMemoryEndsATrialAndNotTheSweep) {
  const auto output = run_ok(with_rank_1("WSOL_SIMULATED_MEGABYTES=24", sweep("batch_size = grid 2 41")));
  expect_one_trial_lost(output, "CUDA out of memory");
}

TEST_F(SimulatedFailure, CudnnFindingNoEngineCountsAsRunningOutOfMemory) {
  const std::string message = "FIND was unable to find an engine to execute this computation";
  const auto output =
      run_ok(with_rank_1(fmt::format("WSOL_SIMULATED_FAILURE='40 {}'", message), sweep("lr = grid 0.01 0.001")));
  expect_one_trial_retried(output, message);
}

TEST_F(SimulatedFailure, ARankThatRunsOutWhileConnectingIsSurvivedToo) {
  const auto output = run_ok("TORCH_NCCL_NONBLOCKING_TIMEOUT=5 " +
                             with_rank_1("WSOL_SIMULATED_FAILURE='1 out of memory'", sweep("lr = grid 0.01 0.001")));
  expect_one_trial_retried(output, "(out of memory");
}

TEST_F(SimulatedFailure, AnyOtherErrorEndsTheJobWithOneMessage) {
  const auto [status, output] = run(with_rank_1("WSOL_SIMULATED_FAILURE='50 a planted fault'", quick));
  EXPECT_EQ(status, 1);
  EXPECT_EQ(occurrences(output, "error: "), 1) << output;
  EXPECT_THAT(output, HasSubstr("error: a planted fault (rank 1 on"));
}

TEST_F(SimulatedFailure, AnAbortThatHangsEndsTheJobAtItsDeadline) {
  const auto [status, output] =
      run("WSOL_SIMULATED_NCCL=22105 " +
          with_rank_1("WSOL_SIMULATED_FAILURE='50 out of memory'", quick + std::string(" --timeout 8")));
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, HasSubstr("NCCL's abort after a rank's failure did not end in 8 s"));
}

}  // namespace wsol::test
