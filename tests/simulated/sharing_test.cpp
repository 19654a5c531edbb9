// Runs that share work or a job, on the simulated GPU.
#include "simulated_workspace.hpp"

namespace wsol::test {

TEST_F(Simulated, TrialsThatShareATrunkOrATrainingEndAsAlone) {
  write_file(folder / "a.space", "lr = grid 1e30 0.01 0.003\neval_size = grid 64 80\n");
  const auto sweep = fmt::format(
      "OMP_NUM_THREADS=1 mpirun -np 2 wsol_dist sweep {} --architecture tiny_vit --wsol_method trilite --epochs 2 "
      "--space a.space --ranks_per_trial 2 --experiment_name a",
      quick);
  EXPECT_THAT(run_ok(on_gpu(sweep)), AllOf(HasSubstr("as 1 bundle"), HasSubstr("diverged")));
  for (const int trial : {2, 5})
    expect_trial_as_alone("a", trial, 2, fmt::format("PATH='{}':$PATH", SIMULATED_PROGRAMS));
}

TEST_F(Simulated, SeedsSideBySideEndAsAlone) {
  run_ok(on_gpu(train(4, "seeds", "--epochs 1 --repeats 2")));
  run_ok(on_gpu(train(2, "alone", "--epochs 1 --seed 1")));
  expect_identical("alone", "seeds/seeds/1");
}

}  // namespace wsol::test
