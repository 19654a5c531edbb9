// Images with several classes, and the scores of --scores. several/make.py says where the expected values are from.
#include "fixtures.hpp"
#include "npy_bytes.hpp"
#include "support/support.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"
#include "wsol/maps/npy.hpp"
#include "wsol/metrics/bootstrap.hpp"
#include "wsol/metrics/evaluator.hpp"
#include "wsol/metrics/seeds.hpp"
#include "wsol/metrics/tally.hpp"

namespace wsol::test {
namespace {

class SeveralClasses : public testing::Test {
 protected:
  SeveralClasses() { fs::copy(source_folder() / "tests/eval/several", folder.path(), fs::copy_options::recursive); }

  Split split() const {
    auto data = toy_options(folder.path());
    data.dataset_name = "Several";
    return open_split(data, {.name = "test"}, {});
  }
  Result scored(EvalOptions options = {}, const std::string& maps = "maps") const {
    if (options.scores.empty())
      options.scores = split_words("pointing_game exact_pointing_game energy_pointing_game seed_miou");
    options.bootstrap_resamples = 40;
    return evaluate(split(), *open_map_source({.scoremap_root = folder / maps}), options, {});
  }
  std::string refusal(const EvalOptions& options = {}) const {
    return input_error([&] { scored(options); });
  }
  void replace_in_list(const std::string& name, const std::string& old, const std::string& text) const {
    auto content = read_file(lists / name);
    write_file(lists / name, content.replace(content.find(old), old.size(), text));
  }
  nlohmann::json expected() const { return read_json(folder / "expected.json"); }

  void expect_games(const Result& result, const nlohmann::json& games) const {
    ASSERT_EQ(result.outcomes.size(), games.at("trials").size());
    double energies = 0;
    for (std::size_t place = 0; place < result.outcomes.size(); ++place) {
      const auto& trial = games.at("trials")[place];
      const auto [pointing, energy] = result.outcomes[place].games;
      EXPECT_EQ(pointing >= Games::near, trial[0].get<bool>()) << place;
      EXPECT_EQ(pointing == Games::on_object, trial[1].get<bool>()) << place;
      EXPECT_NEAR(1.0 * energy / Games::all_energy, trial[2].get<double>(), 1e-9) << place;
      energies += 100 * trial[2].get<double>();
    }
    EXPECT_NEAR(result.find_score("Pointing game")->value, games.at("Pointing game").get<double>(), 1e-9);
    EXPECT_NEAR(result.find_score("Energy pointing game")->value, energies / result.pairs, 1e-6);
  }

  TemporaryFolder folder;
  fs::path lists = folder / "metadata/Several/test";
};

TEST_F(SeveralClasses, SeedCountsEqualScikitLearns) {
  const auto result = scored({.scores = split_words("seed_miou seed_miou_clip_es seed_miou_mctformer")});
  const auto seeds = expected().at("seeds");
  const auto& counts = result.segmentation.value().counts;
  EXPECT_EQ(counts.truth, seeds.at("true_pixels").get<decltype(counts.truth)>());
  EXPECT_EQ(counts.predicted, seeds.at("predicted_pixels").get<decltype(counts.predicted)>());
  EXPECT_EQ(counts.both, seeds.at("shared_pixels").get<decltype(counts.both)>());
  for (const char* name : {"Seed mIoU", "Seed mIoU (CLIP-ES)", "Seed mIoU (MCTformer)"}) {
    EXPECT_NEAR(result.find_score(name)->value, seeds.at(name).get<double>(), 1e-9) << name;
  }
  EXPECT_THAT(format_result(result), testing::HasSubstr("Seed mIoU is chosen on test itself"));
  EXPECT_THAT(refusal({.fixed_threshold = 0.155}), testing::HasSubstr("0, 0.01, ..., 0.99"));
}

TEST_F(SeveralClasses, PointingEqualsTorchRaysAndQuantussOnBoxesAndOnMasks) {
  expect_games(scored(), expected().at("boxes"));
  fs::remove(lists / "localization.txt");
  const auto of_masks = scored();
  EXPECT_EQ(of_masks.metric, "PxAP");
  expect_games(of_masks, expected().at("masks"));
  EXPECT_THAT(refusal({.scores = {"corloc"}}), testing::HasSubstr("corloc needs boxes"));
}

TEST_F(SeveralClasses, CorLocAndErrorsFollowTheirDefinitions) {
  const double threshold = expected().at("threshold");
  const auto result = scored({.fixed_threshold = threshold, .scores = {"corloc"}});
  std::vector<std::string> kinds;
  std::vector<bool> located;
  for (const auto& outcome : result.outcomes) {
    kinds.emplace_back(error_kinds.at(outcome.error_kind).word);
    if (!outcome.whole.corloc.empty()) located.push_back(iou_at(outcome.whole.corloc, threshold) > 0);
  }
  EXPECT_EQ(kinds, expected().at("errors").get<decltype(kinds)>());
  EXPECT_EQ(located, expected().at("corloc").get<decltype(located)>());
  EXPECT_DOUBLE_EQ(result.at_thresholds.at(0).scores.back().value, 100.0 * std::ranges::count(located, true) / 12);
  double over_sizes = 0;
  for (const auto& size : result.sizes) over_sizes += size.localization * size.images / result.pairs;
  EXPECT_GT(result.sizes.size(), 1);
  EXPECT_NEAR(over_sizes, result.localization, 1e-9);
}

TEST_F(SeveralClasses, EachPairScoresAsAnImageOfItsOwnButWholeImagesAreResampled) {
  const auto result = scored({.save_scoremaps = folder / "saved"});
  EXPECT_EQ(std::pair(result.images, result.pairs), std::pair(12L, 21L));
  const auto pairs = split().scored_classes();
  std::vector<Evidence> evidence;
  for (std::int64_t pair = 0; pair < pairs.size(); ++pair) {
    RawMap map;
    read_npy(folder / "saved" / (pairs.map_name(pair) + ".npy"), map);
    BoxFinder finder;
    finder.read(map.values, true);
    EXPECT_EQ(evidence.emplace_back(finder.evidence(pairs.boxes(pair))), result.outcomes[pair].evidence);
  }
  EXPECT_EQ(scored({}, "saved").counts, result.counts);

  const auto weights = resample_weights(12, 0, 0);
  Tally drawn(result.rule);
  for (std::int64_t pair = 0; pair < pairs.size(); ++pair) {
    const auto weight = weights[std::stoi(fs::path(pairs.id(pair)).stem())];
    for (std::uint32_t copy = 0; copy < weight; ++copy) drawn.add(evidence[pair]);
  }
  EXPECT_DOUBLE_EQ(resample_interval(result, {.resamples = 1}).low, drawn.localization().value());
}

TEST_F(SeveralClasses, ResultsAreStoredWholeAndCompared) {
  const EvalOptions options{.scores = split_words("pointing_game energy_pointing_game corloc seed_miou")};
  const auto result = scored(options);
  write_result(folder / "result.json", result);
  const auto stored = read_result(folder / "result.json");
  EXPECT_EQ(stored_form(stored, folder / "a/result"), stored_form(result, folder / "b/result"));
  EXPECT_EQ(pack_outcomes(unpack_outcomes(pack_outcomes(stored.outcomes), "")), pack_outcomes(result.outcomes));
  EXPECT_THAT(read_file(folder / "result.images.csv"),
              testing::HasSubstr(",error,size,pointing_game,energy_pointing_game,corloc\n"));

  const auto centre = evaluate(split(), *open_map_source({.baseline = "center"}), options, {});
  const auto comparison = compare_repeats({&centre}, {&stored}, {.resamples = 200});
  ASSERT_EQ(comparison.of_extras.size(), 4);
  for (const auto& [name, interval] : comparison.of_extras) {
    const auto& own = *stored.find_score(name);
    const double difference = own.value - centre.find_score(name)->value;
    EXPECT_TRUE(interval.low <= difference && difference <= interval.high && interval.low < interval.high) << name;
    EXPECT_TRUE(own.interval.value().low <= own.value && own.value <= own.interval->high) << name;
  }
}

TEST_F(SeveralClasses, AFilesKeysSayWhichClassesCompete) {
  const auto before = scored();
  fs::copy_file(folder / "maps/0.npy", folder / "maps/6.npy", fs::copy_options::overwrite_existing);
  const auto after = scored();
  EXPECT_EQ(after.pairs, before.pairs);
  EXPECT_THAT(after.notes, testing::Contains(testing::HasSubstr("not among the keys")));
  write_npy(folder / "maps/6.npy", plateau_map());
  EXPECT_THAT(refusal(), testing::HasSubstr("6.npy is one map, but images/6.jpg has the classes"));
}

TEST_F(SeveralClasses, APickleIsNeverRun) {
  const auto pickle = fmt::format(
      "\x80\x02"
      "cos\nmkdir\nU{:c}{}\x85R.",
      (folder / "ran").native().size(), (folder / "ran").native());
  write_file(folder / "maps/3.npy", npy_bytes("|O", "", pickle));
  EXPECT_THAT(refusal(), testing::HasSubstr("3.npy is not a dictionary of maps"));
  EXPECT_FALSE(fs::exists(folder / "ran"));
  write_file(folder / "maps/3.npy", npy_bytes("|O", "", std::string(300'000, 'N')));
  EXPECT_THAT(refusal(), testing::HasSubstr("200000 steps"));
  write_file(folder / "maps/3.npy", read_file(folder / "maps/0.npy").substr(0, 5000));
  EXPECT_THAT(refusal(), testing::HasSubstr("cut short"));
}

TEST_F(SeveralClasses, ShardsHoldTheClassMasksAndNoticeTheirChange) {
  const auto before = scored();
  fs::rename(folder / "dataset", folder / "moved");
  EXPECT_EQ(scored().segmentation->counts.both, before.segmentation->counts.both);
  fs::rename(folder / "moved", folder / "dataset");
  const auto masks = folder / "dataset/Several";
  fs::copy_file(masks / "0.png", masks / "2.png", fs::copy_options::overwrite_existing);
  EXPECT_NE(split().fingerprint(), before.fingerprint);
  fs::copy_file(masks / "1.png", masks / "2.png", fs::copy_options::overwrite_existing);
  EXPECT_THAT(refusal(), testing::HasSubstr("a class mask has its image's size"));
}

TEST_F(SeveralClasses, ListsMustSayWhichClassEachBoxIsOf) {
  const auto boxes = read_file(lists / "localization.txt");
  write_file(lists / "localization.txt", boxes + "images/6.jpg,1,1,9,9\n");
  EXPECT_THAT(refusal(), testing::HasSubstr("each box needs its own"));
  write_file(lists / "localization.txt", boxes + "images/6.jpg,1,1,9,9,2\n");
  EXPECT_THAT(refusal(), testing::HasSubstr("does not give images/6.jpg the label 2"));
  write_file(lists / "localization.txt", boxes);
  replace_in_list("class_labels.txt", "images/0.jpg,", "images/0.jpg,2,");
  EXPECT_EQ(scored().pairs, 21);  // A class without a box is no sample.
  replace_in_list("class_labels.txt", "images/0.jpg,", "images/0.jpg,2,");
  EXPECT_THAT(refusal(), testing::HasSubstr("has the label 2 twice"));
}

TEST(SeveralLabels, NoneDisplacesAnotherAndTiesShareARank) {
  Evaluator evaluator({});
  const auto map = plateau_map();
  const std::array truth{true_box};
  const auto add = [&](const char* id, const std::vector<int>& labels, const std::vector<float>& scores) {
    std::vector<Sample> classes;
    classes.reserve(labels.size());
    for (const int label : labels) classes.push_back({.id = id, .label = label, .map = map, .boxes = truth});
    evaluator.add(ImageSample{.classes = classes, .class_scores = scores});
  };
  add("a", {0, 1}, {3, 2, 1});
  add("b", {0}, {1, 2, 0});
  add("c", {2}, {2, 0, 5});
  const auto result = Evaluator::deserialize(evaluator.serialize()).compute({.ids = {"a", "b", "c"}, .class_count = 3});
  EXPECT_EQ(result.classification, 75);
  EXPECT_EQ(result.errors.value().counts, (std::array<std::int64_t, 6>{3, 1}));
  EXPECT_DOUBLE_EQ(result.find_score("mAP")->value, 100 * (((1 + (2 / 3.0)) / 2) + 0.5 + 1) / 3);
}

}  // namespace
}  // namespace wsol::test
