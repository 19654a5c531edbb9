// What the first release wrote with other settings than its defaults (make_fixtures.sh) opens whole, resumes and
// reports.
#include "released.hpp"

namespace wsol::test {

class ReleasedFiles : public Released {
 protected:
  static constexpr const char* training =
      "--dataset Shapes --architecture tiny --batch_size 4 --resize_size 72 --crop_size 64 --device cpu --precision "
      "fp32 --workers 1";

  ReleasedFiles() { fs::copy(originals, folder.path(), fs::copy_options::recursive); }

  static std::string resume(const std::string& name) {
    return fmt::format("wsol_dist {} --epochs 3 --lr 0.002 --resume --experiment_name {}", training, name);
  }
  static std::string sweep(int trials, const std::string& name = "sweep") {
    return fmt::format("wsol_dist sweep {} --epochs 1 --space rates.space --trials {} --experiment_name {}", training,
                       trials, name);
  }
  /// The sweep's first trials have the released rates, losses and scores.
  void expect_trials_kept() const {
    const auto trials = rows("train_log/sweep/trials.csv");
    const auto released = rows(originals / "train_log/sweep/trials.csv");
    ASSERT_EQ(released.size(), 2U);
    for (std::size_t trial = 0; trial < released.size(); ++trial) {
      for (const char* column : {"lr", "loss", "val_localization"}) {
        EXPECT_EQ(trials.at(trial).at(column), released[trial].at(column));
      }
    }
  }

  fs::path originals = source_folder() / "tests/released/0.1";
};

TEST_F(ReleasedFiles, ShardsOfEachStorageHoldWhatTheirSourcesDo) {
  expect_shards_serve_alone({{training, "shards"},
                             {training, "shards_resized"},
                             {fmt::format("{} --dataset ShapesMasks", training), "shards"}});
  run_ok("wsol_dist evaluate --dataset ShapesMasks --baseline center --shard_root shards_truth --output again.json");
  EXPECT_EQ(result("again.json").at("counts"), result("results/masks.json").at("counts"));
  run_ok("wsol_data verify --dataset Shapes; wsol_data verify --dataset Shapes --shard_root shards_resized");
}

TEST_F(ReleasedFiles, SavedMapsOfASampleScoreAsTheyDid) {
  for (const auto* maps : {"maps", "maps.h5"}) {
    run_ok(
        fmt::format("wsol_dist evaluate --dataset Shapes --split val --num_val_sample_per_class 1 --scoremap_root {} "
                    "--output again.json",
                    maps));
    EXPECT_EQ(result("again.json").at("counts"), result("results/val_sample.json").at("counts")) << maps;
  }
}

TEST_F(ReleasedFiles, ARunStoppedWithinAnEpochEndsAsTheFinishedOneDid) {
  EXPECT_THAT(run_ok(resume("stopped")), HasSubstr("Resuming after epoch 1 and 2 more steps"));
  expect_same_history("train_log/stopped", "train_log/finished");
}

TEST_F(ReleasedFiles, ASweepOfItsOwnSpaceStandsAndIsExtended) {
  EXPECT_THAT(run_ok(sweep(2)), Not(HasSubstr("Running")));
  EXPECT_EQ(result("train_log/sweep").at("counts"), result(originals / "train_log/sweep").at("counts"));

  EXPECT_THAT(run_ok(sweep(3)), HasSubstr("Running 1 of 3"));
  EXPECT_EQ(rows("train_log/sweep/trials.csv").size(), 3U);
  expect_trials_kept();
  EXPECT_THAT(result("train_log/sweep").at("notes").dump(), HasSubstr("best on val of 3 trials"));
}

TEST_F(ReleasedFiles, ChangedListsAndDamagedRecordsAreNoticedInThemToo) {
  run_ok("sed -i 's/^localization.*/localization = 25 99/' train_log/sweep/trials/00000/trial.ini");
  EXPECT_THAT(run_ok(sweep(2)), HasSubstr("trial 0 is taken up from its checkpoint"));
  expect_trials_kept();

  fs::copy(originals / "train_log/sweep", folder / "train_log/untouched", fs::copy_options::recursive);
  run_ok("sed -i '$d' metadata/Shapes/test/*.txt");
  EXPECT_THAT(refusal(resume("finished")), HasSubstr("the test lists"));
  run_ok("sed -i '$d' metadata/Shapes/val/*.txt");
  EXPECT_THAT(refusal(resume("stopped")), HasSubstr("the val lists"));
  EXPECT_THAT(refusal(sweep(3, "untouched")), HasSubstr("the val lists"));
}

TEST_F(ReleasedFiles, AFlagThatTheyLackHadItsDefault) {
  EXPECT_THAT(refusal(resume("stopped") + " --warmup_epochs 1"), HasSubstr("--warmup_epochs was '0'"));
  EXPECT_THAT(refusal(sweep(2) + " --warmup_epochs 1"), HasSubstr("warmup_epochs"));
  EXPECT_THAT(run_ok(sweep(2) + " --warmup_epochs 0"), Not(HasSubstr("Running")));
}

}  // namespace wsol::test
