// wsol_data lists never lets an image that a model may have learned from into val or test.
#include "dataset_tools/published_dataset.hpp"
#include "wsol/core/folder_lock.hpp"
#include "wsol/lists/mask_rule.hpp"

namespace wsol::test {
namespace {

using ::testing::IsSupersetOf;

class HoldOut : public PublishedDataset {
 protected:
  void add_labelled(const std::string& name, int label) const {
    add_image(fmt::format("images/{}.png", name));
    add(fmt::format("labels/{}.txt", name), fmt::format("{} 0.65 0.35 0.3 0.5", label));
  }
  void copy(const std::string& from, const std::string& to) const {
    add(fmt::format("images/{}.png", to), read_file(root / fmt::format("images/{}.png", from)));
    add(fmt::format("labels/{}.txt", to), read_file(root / fmt::format("labels/{}.txt", from)));
  }
  /// As a release that kept no history left them.
  void drop_history() const {
    for (const char* name : {"split_history.txt", "hold_out.ini"}) ASSERT_TRUE(fs::remove(metadata / name));
  }
};

TEST_F(HoldOut, ImagesKeepTheirSplitAsOthersAreAdded) {
  for (const bool has_history : {true, false}) {
    start_again();
    add_yolo();
    lists("--boxes dataset/Mine --seed 3");
    for (int round = 0; round < 4; ++round) {
      const auto before = splits_by_id();
      if (!has_history) drop_history();
      for (int image = 0; image < 5; ++image) add_labelled(fmt::format("{}_{}", round, image), (round + image) % 2);
      lists(round % 2 == 0 ? "--boxes dataset/Mine" : "--boxes dataset/Mine --seed 3");
      EXPECT_THAT(splits_by_id(), IsSupersetOf(before));
    }
    EXPECT_THAT(sizes(), ElementsAre(28, 4, 8));
  }
}

TEST_F(HoldOut, TheFirstDivisionIsThatOfEarlierReleases) {
  add_yolo();
  lists();
  EXPECT_EQ(stored().at("test/image_ids.txt"), "images/0006.png\nimages/0000.png\nimages/0005.png\nimages/0009.png\n");
  EXPECT_EQ(stored().at("val/image_ids.txt"), "images/0012.png\nimages/0019.png\n");
}

TEST_F(HoldOut, AnImageIsKnownAfterItWasRenamedOrAway) {
  add_yolo();
  lists();
  const auto before = splits_by_id();
  run_ok(root, "mkdir ../away && mv images/000[0-9].png ../away");
  lists();
  run_ok(root, "mv ../away/* images");
  for (const auto& item : items()) copy(item.name, "new" + item.name);
  run_ok(root, "rm images/0* labels/0*");
  lists();
  const auto after = splits_by_id();
  for (const auto& [id, split] : before) EXPECT_EQ(after.at("images/new" + id.substr(7)), split);
}

TEST_F(HoldOut, OnlyAnotherSeedOrShareMovesImages) {
  add_yolo();
  lists();
  const auto first = splits_by_id();
  lists("--boxes dataset/Mine --test_share 0.4");
  EXPECT_THAT(sizes(), ElementsAre(10, 2, 8));
  for (const auto& [id, split] : splits_by_id()) EXPECT_TRUE(first.at(id) == split || first.at(id) == "train") << id;
  lists("--boxes dataset/Mine --test_share 0.2 --seed 1");
  expect_items(false);
  EXPECT_NE(splits_by_id(), first);
}

TEST_F(HoldOut, TruthThatComesLaterStillGivesValAndTest) {
  add_images("{kind}/{name}.png");
  lists("");
  EXPECT_THAT(sizes(), ElementsAre(14, 2, 4));
  add_voc("xml/{name}.xml");
  lists();
  expect_items(false);
}

TEST_F(HoldOut, ARemovedSplitStaysRemoved) {
  add_yolo();
  lists();
  run_ok(folder.path(), "wsol_data pack --dataset Mine");
  lists("--boxes dataset/Mine --test_share 0");
  EXPECT_FALSE(fs::exists(metadata / "test"));
  EXPECT_THAT(input_error([&] { open_split(roots_in(folder.path(), "Mine"), {"test"}, {}); }), HasSubstr("test"));
  for (const bool has_history : {true, false}) {
    if (!has_history) drop_history();
    lists();
    EXPECT_THAT(sizes(), ElementsAre(18, 2, 0));
  }
  lists("--boxes dataset/Mine --test_share 0.2");
  expect_items(false);
}

TEST_F(HoldOut, CopiesShareASplit) {
  add_yolo();
  for (const auto& item : items()) {
    copy(item.name, item.name + " (1)");
    add_labelled(item.name + "_flip", item.label);
    add_labelled("aug_2_" + item.name, item.label);
  }
  lists();
  EXPECT_THAT(sizes(), ElementsAre(56, 8, 16));
  const auto splits = splits_by_id();
  for (const auto& item : items()) {
    for (const char* name : {"images/{name} (1).png", "images/{name}_flip.png", "images/aug_2_{name}.png"}) {
      EXPECT_EQ(splits.at(filled(name, item)), splits.at(filled("images/{name}.png", item)));
    }
  }
}

TEST_F(HoldOut, AugmentedCopiesShareASplitWithoutTheirOriginal) {
  for (const auto& item : items()) {
    for (const char* copy : {"_aug0", "_aug1"}) add_labelled(item.name + copy, item.label);
  }
  lists();
  EXPECT_THAT(sizes(), ElementsAre(28, 4, 8));
  const auto splits = splits_by_id();
  for (const auto& [id, split] : splits) EXPECT_EQ(split, splits.at(id.substr(0, 11) + "_aug0.png"));
}

TEST_F(HoldOut, CopiesAsAugmentorAndPlantVillageNameThemShareASplit) {
  for (const Texts& copies :
       {Texts{"{name}", "{name}_90deg", "{name}_new30degFlipLR"},
        Texts{"{name}", "output/{kind}_original_{name}.png_0a", "{name}.png_7"},
        Texts{"x_original_{name}.png_0a", "x_original_{name}.png_1b", "x_original_{name}.png_2c"}}) {
    start_again();
    for (const auto& copy : copies) add_images("{kind}/" + copy + ".png");
    lists("");
    EXPECT_THAT(sizes(), ElementsAre(42, 6, 12));
    const auto splits = splits_by_id();
    for (const auto& item : items()) {
      const auto split_of = [&](const std::string& copy) { return splits.at(filled("{kind}/" + copy + ".png", item)); };
      for (const auto& copy : copies) EXPECT_EQ(split_of(copy), split_of(copies.front())) << copy;
    }
  }
}

TEST_F(HoldOut, RoboflowsAugmentedCopiesShareASplit) {
  for (const std::string copy : {"0a", "1b", "2c"}) {
    add_images("train/{name}_jpg.rf." + copy + ".png");
    add_lines("train/{name}_jpg.rf." + copy + ".txt", "{label} 0.65 0.35 0.3 0.5");
  }
  lists();
  EXPECT_THAT(sizes(), ElementsAre(42, 6, 12));
  const auto splits = splits_by_id();
  for (const auto& [id, split] : splits) EXPECT_EQ(split, splits.at(id.substr(0, 10) + "_jpg.rf.0a.png"));
}

TEST_F(HoldOut, ACopyInTrainOfAGivenTestImageIsLeftOut) {
  add_images("{split}/{kind}/{name}.png");
  add_voc("xml/{name}.xml");
  add("train/ant/again.png", read_file(root / "test/ant/0014.png"));
  EXPECT_THAT(lists(), HasSubstr("train/ant/again.png, a copy of test/ant/0014.png"));
  expect_items(true);

  // An image that was trained on stays, and its copy is never scored.
  add("test/ant/0020.png", read_file(root / "train/ant/0000.png"));
  add("xml/0020.xml", read_file(root / "xml/0000.xml"));
  lists();
  expect_items(true);
}

TEST_F(HoldOut, APredictionIsNeverTheTruthOfValOrTest) {
  const std::string guess = R"({"image_id": {number}, "category_id": {label}, "bbox": [1, 1, 9, 9], "score": )";
  for (const auto& predictions :
       {coco(guess + "1.0}", R"("info": {"description": "Predictions of wsol_dist"}, )"), coco(guess + "0.8}")}) {
    start_again();
    add_images("{split}/{kind}/{name}.png");
    add_voc("xml/{name}.xml");
    add("predicted.json", predictions);
    add_image("seen/0000.png");
    add("seen/.predicted", "");
    lists();
    expect_items(true);
    fs::remove(root / "xml/0019.xml");
    EXPECT_THAT(lists(), HasSubstr("0019.png, which has only a prediction"));
    EXPECT_THAT(sizes(), ElementsAre(8, 6, 5));
    EXPECT_THAT(refusal("--masks dataset/Mine/seen"), HasSubstr("a prediction is not truth"));
  }
  start_again();
  add_images("{name}.png");
  add("predicted.json", coco(guess + "0.8}"));
  lists();
  EXPECT_THAT(sizes(), ElementsAre(20, 0, 0));
}

TEST_F(HoldOut, TheMaskRuleIsStoredWithTheListsAndKept) {
  add_images("{kind}/{name}.jpg");
  add_images("{kind}/{name}_mask.png");
  for (const std::string flags : {" --mask_foreground 9 --mask_ignore 3 2", ""}) {
    lists("--masks dataset/Mine" + flags);
    EXPECT_EQ(read_mask_rule(metadata), (MaskRule{{9}, {2, 3}}));
  }
}

TEST_F(HoldOut, AKillLeavesAllTheEarlierListsOrAllTheNew) {
  add_yolo();
  lists();
  write_file(metadata / "test/notes.txt", "mine");
  const auto before = stored();
  run_ok(folder.path(), "cp -a metadata before");
  add_labelled("more", 1);
  const std::string flags = "--boxes dataset/Mine --test_share 0 --mask_ignore 3";
  lists(flags);
  const auto after = stored();
  EXPECT_EQ(after.at("test/notes.txt"), "mine");
  const auto killer = fs::canonical("/proc/self/exe").replace_filename("libkill_at_rename.so");
  std::set<bool> outcomes;
  for (int step = 1;; step += 3) {
    const auto killed =
        run(folder.path(), fmt::format("rm -r metadata; cp -a before metadata; WSOL_KILL_AT={} LD_PRELOAD={} {}{}",
                                       step, killer, command, flags));
    if (killed.status == 0) break;
    ASSERT_NE(killed.status, 2) << killed.output;
    ASSERT_THAT(stored(), ::testing::AnyOf(before, after)) << step;
    outcomes.insert(stored() == after);
    if (step % 4 != 0) continue;
    lists(flags);
    EXPECT_EQ(stored(), after) << step;
    EXPECT_EQ(run_ok(folder.path(), "find metadata -type l"), "");
  }
  EXPECT_THAT(outcomes, ElementsAre(false, true));
}

TEST_F(HoldOut, AFullDiskOrAnotherCommandChangesNothing) {
  add_yolo();
  lists();
  const auto before = stored();
  for (int image = 0; image < 20; ++image) add_labelled(fmt::format("{:_<60}", image), image % 2);
  const auto [status, output] = run(folder.path(), "trap '' XFSZ; ulimit -f 2; " + command + "--boxes dataset/Mine");
  EXPECT_EQ(status, 1) << output;
  EXPECT_EQ(stored(), before);
  EXPECT_FALSE(fs::exists(metadata / ".replacing"));
  const FolderLock other(metadata);
  EXPECT_THAT(refusal(), HasSubstr("another job is writing"));
}

TEST_F(HoldOut, OtherMasksDoNotChangeWhatEarlierListsLeadTo) {
  add_images("{kind}/{name}.png");
  for (const std::string masks : {"first", "second"}) {
    add_images("../../" + masks + "/{name}.png");
    lists("--masks " + masks);
  }
  EXPECT_TRUE(fs::equivalent(root / ".masks", folder / "first"));
  EXPECT_TRUE(fs::equivalent((root / listed("val").mask_paths[1]).parent_path(), folder / "second"));
}

}  // namespace
}  // namespace wsol::test
