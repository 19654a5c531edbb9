// wsol_data lists takes the split that a dataset gives, or refuses. It never draws one in its place.
#include "dataset_tools/published_dataset.hpp"

namespace wsol::test {
namespace {

using GivenSplits = PublishedDataset;

TEST_F(GivenSplits, ListsAndTablesOfEveryShape) {
  const std::vector<std::array<std::string, 3>> files{
      {"autosplit_{split}.txt", "./images/{name}.png", ""},
      {"{split}_list.txt", "images/{name}.png labels/{name}.txt", ""},
      {"splits/{split}Images.lst", R"(C:\data\images\{name}.png)", ""},
      {"meta/{split}.csv", "{name},{kind}", "id,label\n"},
      {"info.csv", "{number};{name}.png;{split}", "Made by us\n\nid;picture;usage\n"},
      {"lists/{split}", "{name}.png 40,6,64,36,{label}", ""},
      {"partition.txt", "{name}.png {split}", ""},
      {"index.jsonl", R"({"file_name": "images/{name}.png", "split": "{split}"})", ""}};
  add_yolo();
  for (const auto& [path, line, header] : files) {
    SCOPED_TRACE(path);
    add_lines(path, line, header);
    lists("--boxes dataset/Mine/labels");
    expect_items(true);
    for (const auto& item : items()) fs::remove(root / filled(path, item));
    fs::remove_all(metadata);
  }
  add("splits.json", R"({"train": ["0000", "0001"], "valid": ["0002.png"], "test": ["images/0003.png"]})");
  EXPECT_THAT(lists(), HasSubstr("in no split's folder or list: 16"));
  EXPECT_THAT(sizes(), ElementsAre(2, 1, 1));
}

TEST_F(GivenSplits, FoldersAndListsThatOnlyTheYamlNames) {
  const std::map<std::string, std::string> places{{"train", "a"}, {"val", "b"}, {"test", "c"}};
  for (const auto& item : items()) {
    add_image(filled("images/" + places.at(item.split) + "/{name}.png", item));
    add(filled("labels/" + places.at(item.split) + "/{name}.txt", item), filled("{label} 0.65 0.35 0.3 0.5", item));
  }
  add("data.yaml",
      "path: ../datasets/insects\ntrain: images/a\nval: [images/b]\ntest: /home/me/images/c\nnames: [ant, bee]");
  lists();
  expect_items(true);

  start_again();
  add_yolo();
  add_lines("{split}", "images/{name}.png");
  run_ok(root, "mv train a.txt; mv val b.txt; mv test c.txt");
  add("data.yaml", "train: a.txt\nval: b.txt\ntest: c.txt\nnames: [ant, bee]");
  lists();
  expect_items(true);
}

TEST_F(GivenSplits, AFileThatMayGiveOneIsNamedAndNotPassedOver) {
  const std::map<std::string, std::string> files{
      {"selected.txt", "0001.png\n0002.png\n0003.png"},
      {"groups.csv", "file,group\n" + for_each("{name}.png,{label}")},
      {"cross_validation_plan.csv", "file,label,fold\n" + for_each("{name}.png,{kind},{label}")},
      {"division.json", R"({"first": {"images": ["0001.png", "0002.png"]}})"},
      {"lists.pkl",
       "\x80\x04\x8c\x08"
       "0001.png\x94\x8c\x08"
       "0002.png\x94"},
      {"setid.mat", "compressed"},
      {"cars_annos.mat", "compressed"},
      {"metadata.xlsx", "compressed"},
      {"metadata.parquet", "compressed"},
      {"index.csv.gz", "compressed"},
      {"index.db", "pages"},
      {"splits.zip", "compressed"},
      {"splits.pt", "numbers"},
      {"train_test_split.txt", ""},
      {"classes.csv", "file,label,split\n" + for_each("{name}.png,{kind},")},
      {"test.zip", "compressed"},
      {"parts.yaml", "first: [0001.png, 0002.png]"},
      {"instances.json", coco(coco_box, R"("test_ids": [1, 2], )")},
      {"test.txt", "101\n102"},
      {"val.txt", std::string("\xFF\xFE"
                              "1\0",
                              4)}};
  add_yolo();
  add("README.md", "Such as 0001.png and 0002.png");
  add("all.txt", for_each("{name}.png"));
  add("images/Thumbs.db", "pages");
  add_lines("depth/of_{number}.npy", "compressed");
  for (const auto& [name, content] : files) {
    SCOPED_TRACE(name);
    add(name, content);
    const auto output = run(folder.path(), command + "--boxes dataset/Mine");
    EXPECT_EQ(output.status, 2);
    EXPECT_THAT(output.output, AllOf(HasSubstr(name), HasSubstr("--ignore_files")));
    EXPECT_FALSE(fs::exists(metadata));
    fs::remove(root / name);
  }
  add("selected.txt", files.at("selected.txt"));
  lists("--boxes dataset/Mine --ignore_files 'sel*'");
  expect_items(false);
}

TEST_F(GivenSplits, TheImagesOwnNames) {
  add_images("{kind}/{split}_{name}.png");
  add_voc("xml/{split}_{name}.xml");
  lists();
  expect_items(true);
}

TEST_F(GivenSplits, OneWhoseTruthWasMissedIsNotReplaced) {
  add_images("{split}/images/{kind}/{name}.png");
  add_images("{split}/masks/{kind}/{name}.png");
  EXPECT_THAT(refusal("--masks dataset/Mine/train/masks"), HasSubstr("pass --masks a folder that holds every split's"));
  add_voc("{split}/xml/{name}.xml");
  run_ok(root / "test/xml", "for name in *; do mv $name other$name; done");
  EXPECT_THAT(refusal(), HasSubstr("no image of test is left"));
}

TEST_F(GivenSplits, AFolderThatMayBeOneIsNamedToo) {
  add_images("train/{kind}/{name}.png");
  add_images("holdout/{kind}/x{name}.png");
  add_voc("xml/{name}.xml");
  EXPECT_THAT(refusal(), HasSubstr("the folder holdout"));

  start_again();
  add_images("images/{name}.png");
  add_voc("boxes_{split}/{name}.xml");
  EXPECT_THAT(refusal(), HasSubstr("the folder boxes_test"));
  add_lines("{split}.txt", "{name}");
  lists();
  expect_items(true);
}

TEST_F(GivenSplits, OneInEachImagesOwnFileIsNamed) {
  add_images("{kind}/{name}.png");
  add_lines("{kind}/{name}.json", R"({"split": "{split}"})");
  EXPECT_THAT(refusal(""), HasSubstr("ant/0000.json may name its image's split"));
}

TEST_F(GivenSplits, FoldersWhoseNamesDifferOnlyInTheSplit) {
  add_images("seg_{split}/{kind}/{name}.png");
  add_image("seg_pred/1.png");
  add_voc("xml/{name}.xml");
  lists();
  expect_items(true);

  start_again();
  for (const std::string kind : {"bullet_train", "test_tube", "ant"}) add_images(kind + "/{name}.png");
  lists("");
  EXPECT_THAT(classes(), ElementsAre("ant", "bullet_train", "test_tube"));
}

TEST_F(GivenSplits, OuterFoldersThatMayBeSplitsOrAnIndexAreNotTakenForClassesUnasked) {
  for (const std::string outer : {"Lernen", "Testen"}) add_images(outer + "/{kind}/{name}.png");
  EXPECT_THAT(refusal(""), HasSubstr("Lernen and Testen hold folders of the same names, such as ant and bee"));
  lists("--classes_from folders");
  EXPECT_THAT(classes(), ElementsAre("Lernen", "Testen"));
  fs::remove_all(metadata);
  lists("--ignore_files Testen");
  EXPECT_THAT(classes(), ElementsAre("ant", "bee"));

  start_again();
  for (const std::string nested : {"a/abbey", "a/airfield", "b/bakery"}) add_images(nested + "/{name}.png");
  EXPECT_THAT(refusal(""), HasSubstr("abbey lie under their first letter"));
}

TEST_F(GivenSplits, ListsThatContradictEachOtherOrTheFoldersAreRefused) {
  add_images("{split}/{kind}/{name}.png");
  add("test.txt", "0000.png");
  EXPECT_THAT(refusal(""), HasSubstr("lies in the folder of train, but dataset/Mine/test.txt lists it for test"));
  start_again();
  add_yolo();
  add_lines("{split}_fold0.txt", "{name}");
  add("val_fold1.txt", "0000");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("train_fold0.txt"), HasSubstr("val_fold1.txt")));
}

TEST_F(GivenSplits, AListMayDivideASplitsFolderFurther) {
  for (const auto& item : items())
    add_image(filled(item.split == "test" ? "test/{name}.png" : "train/{name}.png", item));
  add_voc("xml/{name}.xml");
  add_lines("{split}.txt", "{name}");
  run_ok(root, "rm train.txt test.txt");
  lists();
  expect_items(true);
}

TEST_F(GivenSplits, VocHasADivisionForEachTask) {
  add_images("JPEGImages/{name}.jpg");
  add_images("SegmentationClass/{name}.png");
  add_voc("Annotations/{name}.xml");
  add_lines("ImageSets/Segmentation/{split}.txt", "{name}");
  run_ok(root / "ImageSets", "cp -r Segmentation Main; cd Main; mv train.txt x; mv test.txt train.txt; mv x test.txt");
  lists("--boxes dataset/Mine/Annotations --masks dataset/Mine/SegmentationClass");
  expect_items(true, {});
  lists("--boxes dataset/Mine/Annotations");
  EXPECT_THAT(sizes(), ElementsAre(6, 6, 8));
}

TEST_F(GivenSplits, FlatValBesideClassFoldersAsInImageNet) {
  for (const auto& item : items()) {
    const auto path = filled(item.split == "train" ? "train/n{label}-{kind}/{name}" : "{split}/images/{name}", item);
    add_image("Data/" + path + ".JPEG");
    add("Annotations/" + path + ".xml", filled("<annotation>" + voc_object() + "</annotation>", item));
  }
  lists("--boxes dataset/Mine/Annotations");
  expect_items(true);
  EXPECT_THAT(classes(), ElementsAre("n0-ant", "n1-bee"));
  EXPECT_THAT(refusal("--boxes dataset/Mine/Annotations/train"), HasSubstr("a folder that holds every split's"));
}

TEST_F(GivenSplits, CvatsSubsetsWhoseNamesRepeat) {
  std::string images;
  for (const std::string subset : {"Train", "Validation", "Test"}) {
    add_images("images/" + subset + "/{name}.png");
    images += for_each(R"(<image name="{name}.png" subset=")" + subset +
                       R"(" width="80" height="60"><box label="{kind}" xtl="40" ytl="6" xbr="64" ybr="36"/></image>)");
  }
  add("annotations.xml", "<annotations>" + images + "</annotations>");
  lists("--boxes dataset/Mine/annotations.xml");
  EXPECT_THAT(sizes(), ElementsAre(20, 20, 20));
  EXPECT_EQ(listed("val").ids[0], "images/Validation/0000.png");
}

TEST_F(GivenSplits, DefectsByProductAsInMvtec) {
  for (const std::string product : {"bolt/", "tile/"}) {
    for (const std::string name : {"000", "001", "002", "003"}) {
      for (const char* place : {"train/good/", "test/good/", "test/crack/", "test/stain/"})
        add_image(fmt::format("{}{}{}.png", product, place, name));
      for (const char* defect : {"crack", "stain"})
        add_image(fmt::format("{}ground_truth/{}/{}_mask.png", product, defect, name));
    }
  }
  EXPECT_THAT(lists("--masks dataset/Mine --without_mask background"), HasSubstr("val were held out from test"));
  EXPECT_THAT(sizes(), ElementsAre(8, 4, 20));
  for (const auto& [id, split] : splits_by_id())
    EXPECT_EQ(split == "train", id.find("/train/") != std::string::npos) << id;
  for (const auto& line :
       split_words(stored().at("val/localization.txt") + stored().at("test/localization.txt"), "\n")) {
    const auto fields = split_words(line, ",/.");
    const bool is_good = fields[2] == "good";
    EXPECT_THAT(line, ::testing::EndsWith(
                          is_good ? ".png,,"
                                  : fmt::format(",{}/ground_truth/{}/{}_mask.png,", fields[0], fields[2], fields[3])));
  }
}

TEST_F(GivenSplits, WebDatasetShardsAreListedAndPacked) {
  for (const auto& item : items()) {
    add_image(filled("../{split}/{name}.png", item));
    add(filled("../{split}/{name}.cls", item), std::to_string(item.label));
  }
  run_ok(root,
         "for s in val test; do tar cf $s-0000.tar -C ../$s .; done; cd ../train; "
         "tar cf ../Mine/train-0000.tar 000[0-3].*; tar cf ../Mine/train-0001.tar 000[4-7].*");
  lists("");
  expect_items(true, {});
  EXPECT_THAT(classes(), ElementsAre("0", "1"));
  EXPECT_EQ(open_split(roots_in(folder.path(), "Mine"), {"train"}, {}).size(), 8);
}

}  // namespace
}  // namespace wsol::test
