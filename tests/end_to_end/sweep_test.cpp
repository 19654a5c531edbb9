#include <algorithm>

#include "sweeps.hpp"

namespace wsol::test {

TEST_F(Sweeps, GroupsArraysAndExtensionAllGiveOneOutcome) {
  const std::string flags = "--space lr.space --epochs 1 ";
  run_ok(sweep(1, "one", flags + "--trials 5"));
  run_ok(sweep(3, "three", flags + "--trials 2"));
  const auto written = fs::last_write_time(file_of("three/trials/00001", "log.log"));
  run_ok(sweep(3, "three", flags + "--trials 5"));
  EXPECT_EQ(fs::last_write_time(file_of("three/trials/00001", "log.log")), written);
  EXPECT_THAT(refusal(sweep(1, "three", flags + "--trials 5 --momentum 0.5")),
              HasSubstr("momentum was '' and is now '0.5'"));

  // Trials cannot have read the test split if there is none.
  run_ok("rm -r shards/Shapes/test && mv metadata/Shapes/test hidden");
  for (const auto* index : {"0", "1"})
    run_ok(sweep(1, "array", flags + "--trials 5 --array_size 2 --array_index " + index));
  run_ok("mv hidden metadata/Shapes/test");
  EXPECT_THAT(run_ok(sweep(1, "array", flags + "--trials 5")), Not(HasSubstr("Running")));

  for (const auto* other : {"three", "array"}) {
    EXPECT_EQ(read_file(file_of(other, "trials.csv")), read_file(file_of("one", "trials.csv")));
    EXPECT_EQ(result_of(other).counts, result_of("one").counts);
  }
  const auto trials = summary_of("one").trials;
  const auto best = std::ranges::max_element(trials, {}, &TrialSummary::localization);
  EXPECT_TRUE(best->is_winner);
  EXPECT_EQ(std::stod(result_of("one").settings.at("lr")), std::stod(best->varied.at("lr")));
  EXPECT_EQ(occurrences(run_ok("grep -r '\"test\"' train_log/one --include=metrics.jsonl"), "\n"), 1);
}

TEST_F(Sweeps, GroupsOfTwoRecordFailuresAndGoOn) {
  // The large input needs 2 GB for its pixels as floats, and as much again to normalise and convolve them.
  generate("Shapes", TruthKind::boxes, 8, 40);
  write_file(folder / "bad.space", "crop_size = grid 2048 64\nlr = grid 1e12 0.01\n");
  run_ok(
      "ulimit -d 1500000; OMP_NUM_THREADS=1 mpirun -np 4 wsol_dist sweep --dataset Shapes --architecture tiny --device "
      "cpu "
      "--resize_size 2048 --batch_size 4 --epochs 2 --space bad.space --ranks_per_trial 2 --experiment_name a");
  EXPECT_THAT(statuses_of("a"), ElementsAre("out_of_memory", "diverged", "out_of_memory", "finished"));
  EXPECT_EQ(result_of("a").settings.at("lr"), "0.01");
}

TEST_F(Sweeps, OneRankOutOfMemoryFreesItsPeerFromTheirCollective) {
  // Val fits, but a rank's 12 training images need 600 MB as floats, several times over.
  generate("Shapes", TruthKind::boxes, 24, 1);
  write_file(folder / "sizes.space", "crop_size = grid 2048 64\n");
  write_file(folder / "limit.sh", R"([[ $OMPI_COMM_WORLD_RANK != "$1" ]] || ulimit -d 1200000; exec "${@:2}")");
  for (const std::string rank : {"0", "1"}) {
    run_ok(fmt::format(
        "OMP_NUM_THREADS=1 mpirun -np 2 bash limit.sh {0} wsol_dist sweep --dataset Shapes --architecture tiny "
        "--device cpu "
        "--precision fp32 --resize_size 2048 --batch_size 24 --epochs 1 --workers 1 --timeout 120 --space sizes.space "
        "--ranks_per_trial 2 --experiment_name {0}",
        rank));
    EXPECT_THAT(statuses_of(rank), ElementsAre("out_of_memory", "finished"));
    EXPECT_THAT(read_settings(file_of(rank, "trials/00000/trial.ini")).at("error"), HasSubstr("alloc"));
    EXPECT_THAT(read_file(file_of(rank, "trials/00000/log.log")), HasSubstr("Epoch 0/1"))
        << "it failed before training";
  }
}

TEST_F(Sweeps, HalvingStopsPoorTrialsWithoutChangingTheRest) {
  const std::string flags = "--space lr.space --epochs 4 --trials 4 ";
  run_ok(sweep(2, "halved", flags + "--halving_factor 2"));
  run_ok(sweep(2, "full", flags));
  std::vector<int> epochs;
  for (const auto& trial : summary_of("halved").trials) {
    epochs.push_back(trial.epochs);
    EXPECT_EQ(name_of(trial.status), trial.is_winner ? "finished" : "halved");
    EXPECT_EQ(trial.localization,
              history_of(fmt::format("full/trials/{:05}", trial.index))[2 * trial.epochs].localization);
  }
  EXPECT_THAT(epochs, ::testing::UnorderedElementsAre(1, 1, 2, 4));
  EXPECT_THAT(result_of("halved").notes, ::testing::Contains(HasSubstr("successive halving")));
  EXPECT_THAT(result_of("full").notes, Not(::testing::Contains(HasSubstr("successive halving"))));
}

TEST_F(Sweeps, EachMethodsWinnerIsRetrainedOnTheFullSet) {
  run_ok("head -n 8 metadata/Shapes/train/image_ids.txt >metadata/Shapes/train/image_ids_proxy.txt");
  write_file(folder / "two.space", "wsol_method = grid cam has\nlr = grid 0.01 0.02\n");
  run_ok(sweep(2, "a", "--space two.space --epochs 1 --proxy_training_set"));
  EXPECT_THAT(read_file(file_of("a/trials/00000", "log.log")), HasSubstr(" 8 train"));
  const auto winners = summary_of("a").winners;
  ASSERT_EQ(winners.size(), 2U);
  for (const auto& winner : winners) EXPECT_THAT(read_file(file_of("a" / winner, "log.log")), HasSubstr(" 41 train"));
}

TEST_F(Sweeps, ASignalledSweepContinues) {
  const std::string flags = "--space lr.space --epochs 15 --trials 4";
  const auto [status, output] = run(sweep(2, "cut", flags) + R"( &
    until grep -qs 'Epoch 1/' train_log/cut/trials/00001/log.log || ! kill -0 $!; do sleep 0.01; done
    kill -USR1 $!; wait $!)");
  EXPECT_EQ(status, 75) << output;
  EXPECT_THAT(statuses_of("cut"), ::testing::Contains("pending"));
  run_ok(sweep(2, "cut", flags));
  run_ok(sweep(2, "whole", flags));
  EXPECT_EQ(read_file(file_of("cut", "trials.csv")), read_file(file_of("whole", "trials.csv")));
}

TEST_F(Sweeps, TrialsOfDifferentDataNeverCompete) {
  const std::string flags = "--space lr.space --epochs 1 ";
  run_ok(sweep(1, "a", flags + "--trials 1"));
  run_ok("cp -r metadata kept");
  unlist_an_image("val");
  EXPECT_THAT(refusal(sweep(2, "a", flags + "--trials 2")), HasSubstr("the val lists"));
  EXPECT_THAT(refusal(sweep(1, "a", flags + "--trials 2 --array_size 2 --array_index 1")), HasSubstr("the val lists"));
  EXPECT_FALSE(fs::exists(file_of("a", "trials/00001")));

  run_ok("rm -r metadata && mv kept metadata");
  EXPECT_THAT(run_ok(sweep(1, "a", flags + "--trials 2 --momentum 0.9")), HasSubstr("Running 1 of 2")) << "the default";
  const auto before = snapshot("train_log");
  unlist_an_image("test");
  EXPECT_THAT(refusal(sweep(1, "a", flags + "--trials 2")), HasSubstr("the test lists"));
  EXPECT_EQ(snapshot("train_log"), before);
  replace_an_image("train");
  EXPECT_THAT(refusal(sweep(1, "a", flags + "--trials 2")), HasSubstr("the train images have changed since trial 0"));
}

TEST_F(Sweeps, ATrialWithoutARecordIsCheckedBeforeAnyOtherRuns) {
  const std::string flags = "--space lr.space --epochs 1 ";
  run_ok(sweep(1, "a", flags + "--trials 1") + " && rm train_log/a/trials/00000/trial.ini");
  unlist_an_image("val");
  const auto before = snapshot("train_log");
  EXPECT_THAT(refusal(sweep(2, "a", flags + "--trials 2")), HasSubstr("the val lists"));
  EXPECT_EQ(snapshot("train_log"), before);
}

TEST_F(Sweeps, ADamagedRecordCannotChangeTheWinner) {
  const auto command = sweep(2, "a", "--space lr.space --epochs 1 --trials 4");
  run_ok(command);
  const auto table = read_file(file_of("a", "trials.csv"));
  run_ok(R"(cd train_log/a/trials
    cp 00000/trial.ini 00001/
    sed -i 's/^localization.*/localization = 1 99/' 00000/trial.ini
    printf 'failure =\nlocalization = 1 99\n' >00002/trial.ini
    head -c 200 /dev/zero >00003/trial.ini)");
  EXPECT_EQ(occurrences(run_ok(command), "is taken up from its checkpoint"), 4);
  EXPECT_EQ(read_file(file_of("a", "trials.csv")), table);

  // Neither other line ends nor tidying are damage.
  run_ok("sed -i 's/$/\\r/' train_log/a/trials/*/trial.ini && rm train_log/a/trials/*/*.safetensors");
  EXPECT_THAT(run_ok(command), AllOf(Not(HasSubstr("warning")), Not(HasSubstr("Running"))));
  EXPECT_EQ(read_file(file_of("a", "trials.csv")), table);
  EXPECT_THAT(result_of("a").notes, ElementsAre(HasSubstr("best on val of 4 trials")));

  run_ok("sed -i 's/^format_version.*/format_version = 99/' train_log/a/sweep.ini");
  EXPECT_THAT(refusal(command), HasSubstr("sweep format version 99"));
}

TEST_F(Sweeps, AskingForLessKeepsWhatIsFinished) {
  const std::string flags = "--space lr.space --epochs 1 --save_scoremaps maps ";
  run_ok(sweep(2, "a", flags + "--trials 4 --repeats 2"));
  const auto table = read_file(file_of("a", "trials.csv"));
  const auto result = read_file(file_of("a", "result.json"));
  const auto winners = summary_of("a").winners;
  ASSERT_EQ(winners.size(), 2U);
  run_ok(sweep(1, "a", flags + "--trials 1"));
  EXPECT_EQ(read_file(file_of("a", "trials.csv")), table);
  EXPECT_EQ(read_file(file_of("a", "result.json")), result);
  EXPECT_EQ(summary_of("a").winners, winners);

  for (const auto& winner : winners) {
    run_ok(fmt::format("wsol_dist evaluate --dataset Shapes --scoremap_root maps/{} --output again.json",
                       winner.lexically_relative("winners")));
    EXPECT_EQ(read_result(folder / "again.json").counts, result_of("a" / winner).counts)
        << "each seed has its own maps";
  }
  run_ok("wsol_dist evaluate --dataset Shapes --baseline center --thresholds_from train_log/a --output again.json");
  EXPECT_EQ(read_result(folder / "again.json").at_thresholds.at(0).origin, "val");
}

TEST_F(Sweeps, OtherMethodsAreNoPartOfASearch) {
  const std::string flags = "--epochs 0 --trials 1 ";
  run_ok(sweep(1, "a", flags + "--adl_drop_rate 0.1"));
  EXPECT_THAT(read_file(file_of("a", "sweep.ini")), AllOf(HasSubstr("space/lr"), Not(HasSubstr("adl"))));
  run_ok("echo 'space/adl/adl_threshold = uniform 0, 2' >>train_log/a/sweep.ini");
  EXPECT_THAT(run_ok(sweep(1, "a", flags + "--adl_drop_rate 0.2")), Not(HasSubstr("Running")));
  run_ok("echo 'space/cam/momentum = uniform 0, 1' >>train_log/a/sweep.ini");
  EXPECT_THAT(refusal(sweep(1, "a", flags)), HasSubstr("holds another search"));
}

TEST_F(Sweeps, ADryRunListsThePapersTableAndWritesNothing) {
  EXPECT_EQ(occurrences(run_ok("wsol_dist sweep --space paper --dry_run"), "--lr "), 3 * 3 * 7 * 30);
  EXPECT_FALSE(fs::exists(folder / "train_log"));
}

}  // namespace wsol::test
