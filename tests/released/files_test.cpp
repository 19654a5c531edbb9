// What the first release wrote (make_fixtures.sh) opens whole, resumes and reports.
#include <array>

#include "support/support.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/shards/split.hpp"
#include "wsol/sweep/summary.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol::test {

class ReleasedFiles : public ::testing::Test {
 protected:
  static constexpr const char* training =
      "--dataset Shapes --architecture tiny --batch_size 4 --resize_size 72 --crop_size 64 --device cpu --precision "
      "fp32 --workers 1";

  ReleasedFiles() { fs::copy(originals, folder.path(), fs::copy_options::recursive); }

  std::string run_ok(const std::string& command) const {
    return test::run_ok(folder.path(), "OMP_NUM_THREADS=1 " + command);
  }
  std::string refusal(const std::string& command) const {
    const auto [status, output] = run(folder.path(), command);
    EXPECT_EQ(status, 2) << output;
    return output;
  }
  static std::string resume(const std::string& name) {
    return fmt::format("wsol_dist {} --epochs 3 --lr 0.002 --resume --experiment_name {}", training, name);
  }
  static std::string sweep(int trials, const std::string& name = "sweep") {
    return fmt::format("wsol_dist sweep {} --epochs 1 --space rates.space --trials {} --experiment_name {}", training,
                       trials, name);
  }
  Split open(const std::string& shards, const std::string& dataset, const SplitRequest& request) const {
    return open_split({.dataset_name = dataset,
                       .data_root = folder / "dataset",
                       .metadata_root = folder / "metadata",
                       .shard_root = folder / shards},
                      request, {});
  }
  History history_of(const fs::path& run) const { return parse_history(read_file(run / "metrics.jsonl"), "history"); }
  void expect_unchanged(const fs::path& file) const {
    EXPECT_EQ(read_file(folder / file), read_file(originals / file));
  }

  fs::path originals = source_folder() / "tests/released/0.1";
  TemporaryFolder folder;
};

TEST_F(ReleasedFiles, ShardsOfEachStorageHoldWhatTheirSourcesDo) {
  struct Case {
    std::string shards;
    std::string dataset;
    SplitRequest request;
  };
  const auto cases = std::to_array<Case>({{"shards", "Shapes", {"train", 72}},
                                          {"shards", "Shapes", {"test", 64}},
                                          {"shards", "ShapesMasks", {"test", 64}},
                                          {"shards_resized", "Shapes", {"train", 72}},
                                          {"shards_resized", "Shapes", {"val", 64}},
                                          {"shards_truth", "ShapesMasks", {"test", 0}}});
  std::vector<Split> packed_today;
  packed_today.reserve(cases.size());
  for (const auto& [shards, dataset, request] : cases) packed_today.push_back(open("fresh", dataset, request));
  // Without the sources, nothing can be packed again.
  fs::remove_all(folder / "dataset");
  fs::remove_all(folder / "metadata");

  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto& [shards, dataset, request] = cases[index];
    SCOPED_TRACE(fmt::format("{} {} {}", shards, dataset, request.name));
    const auto released = open(shards, dataset, request);
    const auto& fresh = packed_today[index];
    ASSERT_EQ(released.size(), fresh.size());
    EXPECT_EQ(released.class_count(), 2);
    EXPECT_EQ(released.fingerprint(), fresh.fingerprint());
    for (std::int64_t image = 0; image < fresh.size(); ++image) {
      if (fresh.truth_kind() == TruthKind::masks) {
        EXPECT_EQ(released.mask(image), fresh.mask(image));
      }
      if (request.side == 0) continue;
      std::vector<std::uint8_t> stored(std::size_t{3} * request.side * request.side);
      auto expected = stored;
      released.read_pixels(image, request.side, stored);
      fresh.read_pixels(image, request.side, expected);
      EXPECT_EQ(stored, expected);
    }
  }
  run_ok("wsol_data verify --dataset Shapes && wsol_data verify --dataset Shapes --shard_root shards_resized");
}

TEST_F(ReleasedFiles, ResultsOpenWithTheirOutcomesAndCompareWithNewOnes) {
  const auto boxes = read_result(folder / "results/boxes.json");
  EXPECT_DOUBLE_EQ(boxes.localization, 700.0 / 18);
  EXPECT_EQ(boxes.outcomes.size(), 6U);
  const auto masks = read_result(folder / "results/masks.json");
  EXPECT_EQ(masks.outcomes.size(), 6U);

  run_ok("wsol_dist evaluate --dataset ShapesMasks --baseline center --shard_root shards_truth --output again.json");
  EXPECT_EQ(read_result(folder / "again.json").counts, masks.counts);
  run_ok("wsol_dist compare results/masks.json again.json");
  run_ok("wsol_dist evaluate --dataset ShapesMasks --baseline center --output results/masks.json");
}

TEST_F(ReleasedFiles, SavedMapsScoreAsTheyDid) {
  for (const auto* maps : {"maps", "maps.h5"}) {
    run_ok(
        fmt::format("wsol_dist evaluate --dataset Shapes --split val --num_val_sample_per_class 1 --scoremap_root {0} "
                    "--output {0}_again.json",
                    maps));
    EXPECT_EQ(read_result(folder / fmt::format("{}_again.json", maps)).counts,
              read_result(folder / "results/val_sample.json").counts);
  }
}

TEST_F(ReleasedFiles, AFinishedRunStandsAndItsCheckpointScoresAsItDid) {
  EXPECT_THAT(run_ok(resume("finished")), HasSubstr("is finished"));
  expect_unchanged("train_log/finished/result.json");
  run_ok(
      "wsol_dist evaluate --dataset Shapes --checkpoint train_log/finished/last_checkpoint.safetensors --device cpu "
      "--output again.json");
  EXPECT_EQ(read_result(folder / "again.json").localization, read_result(folder / "train_log/finished").localization);
}

TEST_F(ReleasedFiles, AStoppedRunEndsAsTheFinishedOneDid) {
  EXPECT_THAT(run_ok(resume("stopped")), HasSubstr("Resuming after epoch 1 and 2 more steps"));
  const auto resumed = history_of(folder / "train_log/stopped");
  const auto whole = history_of(originals / "train_log/finished");
  ASSERT_EQ(resumed.size(), whole.size());
  for (std::size_t line = 0; line < whole.size(); ++line) {
    // Another processor may round differently.
    EXPECT_NEAR(resumed[line].loss.value_or(0), whole[line].loss.value_or(0), 1e-4) << line;
    EXPECT_EQ(resumed[line].localization, whole[line].localization) << line;
  }
}

TEST_F(ReleasedFiles, ASweepStandsAndIsExtended) {
  EXPECT_THAT(run_ok(sweep(2)), Not(HasSubstr("Running")));
  expect_unchanged("train_log/sweep/trials.csv");
  EXPECT_EQ(read_result(folder / "train_log/sweep").counts, read_result(originals / "train_log/sweep").counts);

  EXPECT_THAT(run_ok(sweep(3)), HasSubstr("Running 1 of 3"));
  const auto extended = read_sweep_summary(folder / "train_log/sweep").value().trials;
  const auto released = read_sweep_summary(originals / "train_log/sweep").value().trials;
  ASSERT_EQ(extended.size(), 3U);
  for (const auto& trial : released) {
    EXPECT_EQ(extended[trial.index].varied, trial.varied);
    EXPECT_EQ(extended[trial.index].loss, trial.loss);
  }
  EXPECT_THAT(read_result(folder / "train_log/sweep").notes, ElementsAre(HasSubstr("best on val of 3 trials")));
}

TEST_F(ReleasedFiles, ChangedListsAndDamagedRecordsAreNoticedInThemToo) {
  run_ok("sed -i 's/^localization.*/localization = 25 99/' train_log/sweep/trials/00000/trial.ini");
  EXPECT_THAT(run_ok(sweep(2)), HasSubstr("trial 0 is taken up from its checkpoint"));
  expect_unchanged("train_log/sweep/trials.csv");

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

TEST_F(ReleasedFiles, RunsResultsAndSweepsAreReported) {
  for (const auto* subject : {"train_log/finished", "train_log/stopped", "train_log/sweep", "results/masks.json"}) {
    const auto page = fmt::format("{}.html", fs::path(subject).stem());
    run_ok(fmt::format("wsol_dist report {} --examples 0 --output {}", subject, page));
    EXPECT_THAT(read_file(folder / page), HasSubstr("<svg")) << subject;
  }
  EXPECT_THAT(read_file(folder / "finished.html"), HasSubstr("38.89"));
}

}  // namespace wsol::test
