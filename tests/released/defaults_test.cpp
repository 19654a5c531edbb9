// What each release wrote with its default settings opens whole, resumes, extends, and averages with new work.
#include "released.hpp"

namespace wsol::test {

class ReleasedDefaults : public Released, public ::testing::WithParamInterface<std::string> {
 protected:
  static constexpr const char* shapes = "--dataset Shapes --architecture tiny";
  static constexpr const char* finished = "train_log/Shapes_tiny_cam";

  ReleasedDefaults() { unpack_defaults(GetParam()); }

  static std::string train(const std::string& flags) { return fmt::format("wsol_dist {} {}", shapes, flags); }
  static std::string sweep(const std::string& flags) { return fmt::format("wsol_dist sweep {} {}", shapes, flags); }
  static std::string evaluate(const std::string& flags) { return "wsol_dist evaluate --dataset Shapes " + flags; }
  static std::string last_checkpoint(const fs::path& run) {
    return fmt::format("--checkpoint {}/last_checkpoint.safetensors ", run);
  }
  /// The split of each image of the dataset.
  std::map<std::string, std::string> splits_of(const std::string& dataset) const {
    std::map<std::string, std::string> splits;
    for (const char* split : {"train", "val", "test"}) {
      const auto ids = text(fs::path("metadata") / dataset / split / "image_ids.txt");
      for (const auto& id : split_words(ids, "\n")) splits[id] = split;
    }
    return splits;
  }
};

TEST_P(ReleasedDefaults, ShardsHoldWhatTheirSourcesDo) {
  run_ok("wsol_data verify --dataset Shapes; wsol_data verify --dataset ShapesMasks");
  expect_shards_serve_alone(
      {{shapes, "shards"}, {"--dataset ShapesMasks --architecture tiny --wsol_method fsl", "shards"}});
}

TEST_P(ReleasedDefaults, ListedImagesKeepTheirSplitWhenOthersAreAdded) {
  const auto before = splits_of("Mine");
  ASSERT_EQ(before.size(), 22U);
  run_ok(R"(for image in dataset/Shapes/test/*/*; do
      name=${image##*/} class=$(basename "${image%/*}")
      cp "$image" "dataset/Mine/$class/added_$name"
      cp voc/00000.xml "voc/added_${name%.*}.xml"
    done
    wsol_data lists --dataset Mine --boxes voc --overwrite)");
  const auto after = splits_of("Mine");
  EXPECT_EQ(after.size(), 24U);
  EXPECT_THAT(after, ::testing::IsSupersetOf(before));
}

TEST_P(ReleasedDefaults, ResultsOpenWithTheirOutcomesAndCompareWithNewOnes) {
  run_ok("wsol_dist evaluate --dataset ShapesMasks --baseline center --output masks.json");
  EXPECT_EQ(result("masks.json").at("counts"), result("results/masks.json").at("counts"));
  run_ok(evaluate(last_checkpoint(finished) + "--thresholds_from results/val.json --output test.json"));
  EXPECT_EQ(result("test.json").at("localization"), result("results/test.json").at("localization"));
  EXPECT_EQ(result("test.json").at("at_thresholds").at(0).at("origin"), "val");
  for (const char* name : {"masks.json", "test.json"}) {
    EXPECT_THAT(run_ok(fmt::format("wsol_dist compare results/{0} {0}", name)), HasSubstr("+0.00 to +0.00"));
  }
  run_ok("wsol_dist evaluate --dataset ShapesMasks --baseline center --output results/masks.json");
}

TEST_P(ReleasedDefaults, SavedMapsScoreAsTheyDid) {
  for (const std::string maps : {"maps", "maps.h5"}) {
    run_ok(evaluate("--output again.json --scoremap_root " + maps));
    EXPECT_EQ(result("again.json").at("counts"), result("results/test.json").at("counts")) << maps;
  }
}

TEST_P(ReleasedDefaults, AFinishedRunStandsAndIsExtended) {
  const auto released = result(finished);
  EXPECT_THAT(run_ok(train("--resume")), HasSubstr("is finished"));
  EXPECT_EQ(result(finished), released);

  run_ok(train("--resume --epochs 11"));
  EXPECT_EQ(result(fs::path(finished) / "after_epoch_10").at("counts"), released.at("counts"));
  run_ok(train("--epochs 11 --experiment_name new"));
  expect_same_history(finished, "train_log/new");
}

TEST_P(ReleasedDefaults, AStoppedRunEndsAsANewOneDoes) {
  EXPECT_THAT(run_ok(train("--seed 1 --resume --experiment_name stopped")), HasSubstr("Resuming after epoch"));
  run_ok(
      "wsol_dist --config train_log/stopped/config.ini --experiment_name new --log_root train_log "
      "--data_root dataset --metadata_root metadata --shard_root shards");
  expect_same_history("train_log/stopped", "train_log/new");
}

TEST_P(ReleasedDefaults, AFewShotRunKeepsItsHoldOut) {
  const fs::path run = "train_log/ShapesMasks_tiny_fsl";
  const auto held_out = text(run / "val_result.images.csv");
  const auto held_out_result = result(run / "val_result.json");
  run_ok("wsol_dist --dataset ShapesMasks --architecture tiny --wsol_method fsl --resume --epochs 11");
  EXPECT_EQ(text(run / "after_epoch_10/val_result.images.csv"), held_out);
  EXPECT_EQ(result(run / "val_result.json").at("fingerprint"), held_out_result.at("fingerprint"));

  run_ok("wsol_dist evaluate --dataset ShapesMasks --split val --output val.json " +
         last_checkpoint(run / "after_epoch_10"));
  EXPECT_EQ(result("val.json").at("fingerprint"), held_out_result.at("fingerprint"));
}

TEST_P(ReleasedDefaults, SeedsAreAveragedWithNewOnes) {
  run_ok(train("--seed 1 --resume --experiment_name stopped"));
  run_ok(train("--seed 2 --experiment_name new"));
  EXPECT_EQ(seeds_in_one_row(fmt::format("{} train_log/stopped train_log/new", finished)), 3);

  run_ok(evaluate(last_checkpoint(finished) + "--output 0.json"));
  run_ok(evaluate(last_checkpoint("train_log/new") + "--output 2.json"));
  EXPECT_EQ(seeds_in_one_row("0.json 2.json"), 2);
}

TEST_P(ReleasedDefaults, ACheckpointStartsARunAndPredicts) {
  run_ok(train(fmt::format("--init_from {} --epochs 0 --experiment_name new", finished)));
  EXPECT_EQ(result("train_log/new").at("localization"), result(finished).at("localization"));
  run_ok(fmt::format("wsol_dist predict --checkpoint {} --images dataset/Shapes/test --output boxes.json", finished));
  EXPECT_EQ(result("boxes.json").at("annotations").size(), 2U);
}

TEST_P(ReleasedDefaults, ACheckpointIsNotTestedOnAnImageThatItLearnt) {
  run_ok(R"(cd metadata/Shapes
    for list in image_ids class_labels image_sizes localization; do
      grep train/0/00000.jpg train/$list.txt >>test/$list.txt
      sed -i '\,train/0/00000.jpg,d' train/$list.txt
    done)");
  run_ok(evaluate("--baseline center --output centre.json"));
  ASSERT_EQ(result("centre.json").at("images"), 3);
  EXPECT_THAT(refusal(evaluate(last_checkpoint(finished))), HasSubstr("train"));
}

TEST_P(ReleasedDefaults, ASweepStandsAndIsExtended) {
  const auto released_trials = rows("train_log/sweep/trials.csv");
  const auto released = result("train_log/sweep");
  EXPECT_THAT(run_ok(sweep("--trials 2 --experiment_name sweep")), Not(HasSubstr("Running")));
  EXPECT_EQ(result("train_log/sweep").at("counts"), released.at("counts"));

  run_ok(sweep("--trials 2 --repeats 3 --experiment_name sweep"));
  EXPECT_EQ(seeds_in_one_row("train_log/sweep"), 3);

  EXPECT_THAT(run_ok(sweep("--trials 3 --repeats 3 --experiment_name sweep")), HasSubstr("Running 1 of 3"));
  const auto trials = rows("train_log/sweep/trials.csv");
  ASSERT_EQ(trials.size(), 3U);
  for (const std::size_t trial : {0, 1}) {
    for (const char* column : {"lr", "large_feature_map", "loss", "val_localization"}) {
      EXPECT_EQ(trials[trial].at(column), released_trials.at(trial).at(column));
    }
  }
  EXPECT_THAT(run_ok(sweep("--trials 3 --dry_run")), HasSubstr("--lr " + trials[2].at("lr")));
}

TEST_P(ReleasedDefaults, AStoppedSweepContinuesWithTheTrialsThatItDrew) {
  const auto planned = rows("train_log/stopped_sweep/trials.csv");
  run_ok(sweep("--wsol_method adl --trials 2 --experiment_name stopped_sweep"));
  EXPECT_THAT(text("train_log/stopped_sweep/trials/00000/log.log"), HasSubstr("Resuming after epoch"));
  const auto trials = rows("train_log/stopped_sweep/trials.csv");
  ASSERT_EQ(trials.size(), 2U);
  for (const std::size_t trial : {0, 1}) {
    EXPECT_EQ(trials[trial].at("status"), "finished");
    for (const char* column : {"lr", "adl_drop_rate", "adl_threshold"}) {
      EXPECT_EQ(trials[trial].at(column), planned.at(trial).at(column));
    }
  }
  EXPECT_EQ(result("train_log/stopped_sweep").at("images"), 2);
}

TEST_P(ReleasedDefaults, RunsResultsAndSweepsAreReported) {
  for (const auto* subject : {finished, "results/masks.json"}) {
    run_ok(fmt::format("wsol_dist report {} --examples 1 --output page.html", subject));
    const auto score = fmt::format("{:.2f}", result(subject).at("localization").get<double>());
    EXPECT_THAT(text("page.html"), AllOf(HasSubstr(score), HasSubstr("<figure class='example'>"))) << subject;
  }
  run_ok("wsol_dist report train_log/sweep --output page.html");
  const auto winners_rate = fmt::format("{:.4g}", std::stod(rows("train_log/sweep/trials.csv").at(1).at("lr")));
  EXPECT_THAT(text("page.html"), AllOf(HasSubstr("finished, winner"), HasSubstr(winners_rate)));
  run_ok("wsol_dist report train_log/stopped --output page.html");
  EXPECT_THAT(text("page.html"), HasSubstr("<svg"));
  const auto status = run_ok("wsol_dist status train_log/*");
  EXPECT_EQ(occurrences(status, ": finished"), 3) << status;
  EXPECT_THAT(status, HasSubstr("stopped: not running"));
}

INSTANTIATE_TEST_SUITE_P(Releases, ReleasedDefaults, ::testing::ValuesIn(released_commits()),
                         [](const auto& commit) { return commit.param; });

}  // namespace wsol::test
