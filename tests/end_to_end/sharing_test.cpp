// Trials that share work must each end as the same run does alone.
#include "sweeps.hpp"
#include "wsol/core/random.hpp"

namespace wsol::test {

class Sharing : public Sweeps {
 protected:
  static constexpr const char* heads = "--architecture tiny_vit --wsol_method trilite --eval_size 80 ";

  /// Each trial of the sweep against a run of its config.ini that shares and keeps nothing.
  void expect_trials_as_alone(const std::string& name, int ranks) const {
    for (const auto& trial : summary_of(name).trials) {
      if (trial.status == TrialStatus::finished) expect_trial_as_alone(name, trial.index, ranks);
    }
  }
  /// A sweep of the same trials, to the bit.
  void expect_same_trials(const std::string& first, const std::string& second) const {
    EXPECT_EQ(read_file(file_of(first, "trials.csv")), read_file(file_of(second, "trials.csv")));
    for (const auto& trial : summary_of(first).trials)
      expect_same_training(trial_of(first, trial.index), trial_of(second, trial.index));
  }
};

TEST_F(Sharing, ScoringVariantsHaveOneTrainingAndEachItsOwnBestEpoch) {
  write_file(folder / "a.space", "extractor = grid native layercam\neval_size = grid 64 96\n");
  const auto output =
      run_ok(sweep(2, "a", "--space a.space --epochs 3 --lr 0.02 --ranks_per_trial 2 --storage resized"));
  EXPECT_THAT(output, HasSubstr("as 1 bundle"));
  EXPECT_NE(history_of(trial_of("a", 0)).back().localization, history_of(trial_of("a", 3)).back().localization);
  const auto log = read_file(file_of(trial_of("a", 1), "log.log"));
  EXPECT_EQ(occurrences(log, "Training tiny"), 1) << log;
  EXPECT_EQ(occurrences(log, "Epoch 2/3  val"), 1) << log;
  expect_trials_as_alone("a", 2);
}

TEST_F(Sharing, HeadsOnOneTrunkEndAsAloneAndOneThatDivergesDropsOut) {
  write_file(folder / "a.space", "lr = grid 1e30 0.01 0.003\ntrilite_alpha = uniform 1 10\n");
  EXPECT_THAT(run_ok(sweep(2, "a", std::string(heads) + "--space a.space --trials 1 --epochs 2 --ranks_per_trial 2")),
              HasSubstr("as 1 bundle"));
  EXPECT_THAT(statuses_of("a"), ElementsAre("diverged", "finished", "finished"));
  EXPECT_THAT(read_file(file_of(trial_of("a", 0), "log.log")), HasSubstr("ended: training diverged in epoch 1"));
  EXPECT_THAT(read_file(file_of(trial_of("a", 1), "log.log")), Not(HasSubstr("diverged")));
  expect_trials_as_alone("a", 2);
}

TEST_F(Sharing, CamSharesAFrozenTrunkOfEitherKindWithinAnyBudget) {
  generate("Shapes", TruthKind::boxes, 17, 40);  // Val has two batches, and the budget holds only part of the first.
  write_file(folder / "a.space", "architecture = grid tiny tiny_vit\nlr = grid 0.1 0.01\n");
  auto command = sweep(1, "a", "--space a.space --epochs 2 --freeze_backbone --cache_gb 0.0005");
  command.erase(command.find("--architecture tiny"), std::strlen("--architecture tiny"));
  EXPECT_THAT(run_ok(command), HasSubstr("as 2 bundles"));
  expect_trials_as_alone("a", 1);
}

TEST_F(Sharing, TrunksOfOtherSeedsAndStartsOfOtherNetworksAreNotMistakenForEachOther) {
  write_file(folder / "a.space", "seed = grid 0 1\nlarge_feature_map = grid TRUE FALSE\n");
  run_ok(sweep(1, "a", "--space a.space --epochs 1 --freeze_backbone"));
  expect_trials_as_alone("a", 1);
}

TEST_F(Sharing, HeadsAreHalvedExtendedAndSpreadOverGroupsAlike) {
  const auto flags = std::string(heads) + "--space lr.space --epochs 2 ";
  run_ok(sweep(1, "together", flags + "--trials 4"));
  EXPECT_THAT(run_ok(sweep(2, "apart", flags + "--trials 3")), HasSubstr("as 2 bundles"));
  run_ok(sweep(1, "apart", flags + "--trials 4"));
  expect_same_trials("together", "apart");
  run_ok(sweep(1, "halved", flags + "--trials 4 --halving_factor 2"));
  for (const auto& trial : summary_of("halved").trials) {
    EXPECT_EQ(trial.localization, history_of(trial_of("together", trial.index))[2 * trial.epochs].localization);
    if (trial.epochs == 2) expect_same_training(trial_of("together", trial.index), trial_of("halved", trial.index));
  }
}

// Of one training, the second trial is ahead; of the other, the first. One is within an epoch, and one has not begun.
TEST_F(Sharing, TrialsAtDifferentPlacesJoinInWhereTheyAre) {
  write_file(folder / "a.space", "lr = grid 0.01 0.003\nmulti_iou_eval = grid TRUE FALSE\n");
  const auto flags = std::string(heads) + "--space a.space --epochs 3 --checkpoint_every_steps 4 ";
  run_ok(sweep(1, "whole", flags));
  const auto start = [&](int trial, int epochs, const char* checkpoint) {
    run_ok(fmt::format(
        "OMP_NUM_THREADS=1 wsol_dist --config train_log/{0}/config.ini --epochs {2} --experiment_name {1} --log_root "
        "train_log && cd train_log/{1} && mv {3}_checkpoint.safetensors kept && rm -f *result* {{last,previous}}_* && "
        "mv "
        "kept last_checkpoint.safetensors",
        trial_of("whole", trial), trial_of("cut", trial), epochs, checkpoint));
  };
  run_ok("mkdir train_log/cut && cp train_log/whole/sweep.ini train_log/cut");
  start(0, 1, "previous");
  start(2, 2, "last");
  start(1, 2, "previous");
  run_ok(sweep(1, "cut", flags));
  EXPECT_THAT(read_file(file_of(trial_of("cut", 0), "log.log")), HasSubstr("Resuming after epoch 0 and 4 more steps"));
  expect_same_trials("whole", "cut");
}

TEST_F(Sharing, KillsAtRandomMomentsLoseNoTrial) {
  const char* wanted = std::getenv("WSOL_KILLS");
  const int kills = wanted == nullptr ? 4 : std::stoi(wanted);
  write_file(folder / "a.space", "lr = grid 0.01 0.003\nmulti_iou_eval = grid TRUE FALSE\n");
  const auto flags =
      fmt::format("{} --space a.space --epochs {} --checkpoint_every_steps 2 --ranks_per_trial 2", heads, 2 * kills);
  run_ok(sweep(2, "whole", flags));
  for (int kill = 0; kill < kills; ++kill) {
    // Each waits for a further epoch of some trial, whose saves and those of the others then follow each other.
    const auto [status, output] = run(fmt::format(
        R"({} & job=$!
      until grep -qs 'Epoch {}/.* val' train_log/{}/log.log || ! kill -0 $job; do sleep 0.005; done
      sleep {:.3f}; kill -KILL $(cat /proc/$job/task/*/children); wait $job)",
        sweep(2, "cut", flags), kill, trial_of("cut", kill % 4), 0.05 * RandomStream(0, "kill", {kill}).uniform()));
    ASSERT_EQ(status, 137) << output;
  }
  run_ok(sweep(2, "cut", flags));
  expect_same_trials("whole", "cut");
  EXPECT_EQ(result_of("cut").counts, result_of("whole").counts);
}

}  // namespace wsol::test
