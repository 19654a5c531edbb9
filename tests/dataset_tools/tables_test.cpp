// wsol_data lists, on tables of classes and boxes.
#include "dataset_tools/published_dataset.hpp"

namespace wsol::test {
namespace {

using Tables = PublishedDataset;

TEST_F(Tables, ColumnsAreKnownByTheirNames) {
  const std::vector<std::pair<std::string, std::string>> tables{
      {"Image Index,Finding Label,Bbox [x,y,w,h],,,", "{name}.png,{kind},40.1,6.1,23.8,29.8,,,"},
      {"filename,width,height,class,xmin,ymin,xmax,ymax", "{name}.png,80,60,{kind},40,6,64,36"},
      {"\timage_id\tx_1\ty_1\twidth\theight\tlabel", "{number}\t{name}\t40\t6\t24\t30\t{kind}"},
      {"Boxes, checked\r\rpath;class_name;class_id;x1;y1;x2;y2", "{name}.png;{kind};{label};40,2;6;64;35,9"},
      {"ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax", "{name},{kind},1,0.5,0.8,0.1,0.6"},
      {"Filename;Width;Height;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2;Class", "{name}.png;80;60;40;6;64;36;{kind}"},
      {"image,label,x_center,y_center,w,h", "{name}.png,{kind},52,21,24,30"},
      {"image_id,width,height,bbox,category", "{name},80,60,\"[40, 6, 24, 30]\",{kind}"},
      {"image_id,bbox,category", "{name},\"[40, 6, 64, 36]\",{kind}"},
      {"", "images/{name}.png,40,6,64,36,{kind}"},
      {"", "{name}.png {kind} 40 6 24 30"}};
  add_images("images/{name}.png");
  for (const auto& [header, line] : tables) {
    SCOPED_TRACE(line);
    add_lines("boxes.csv", line, header + '\n');
    lists("--boxes dataset/Mine/boxes.csv");
    expect_items(false);
    EXPECT_THAT(classes(), ElementsAre("ant", "bee"));
  }
}

TEST_F(Tables, ASlipInOneRowChangesNothing) {
  add_images("images/{name}.png");
  const auto lines = for_each(R"({"file": "{name}.png", "label": "{kind}", "x0": "40", "y0": 6, "x1": 64, "y1": 36})");
  const std::vector<std::pair<std::string, std::string>> slips{
      {"ant", "ANT"}, {"ant", "ant."}, {"ant", " ant "}, {"ant", "\uFF41\uFF4E\uFF54"}, {"40", "\uFF14\uFF10"}};
  for (const auto& [clean, typed] : slips) {
    SCOPED_TRACE(typed);
    add("boxes.JSONL", std::string(lines).replace(lines.find(clean), clean.size(), typed));
    lists();
    expect_items(false);
    EXPECT_THAT(classes(), ElementsAre("ant", "bee"));
  }
}

TEST_F(Tables, ATurnedBoxIsRefusedAndNotDropped) {
  add_images("{kind}/{name}.png");
  add_lines("boxes.csv", "{name}.png,40,6,24,30,{label}", "file,x,y,width,height,angle\n");
  EXPECT_THAT(refusal(), HasSubstr("a box of 0001.png has the angle 1"));
  lists("--boxes dataset/Mine --columns angle=");
  expect_items(false);
}

TEST_F(Tables, OtherColumnsAreNamedByTheUser) {
  add_images("images/{name}.png");
  add_lines("boxes.csv", "{kind},{name},40,6,24,30,{split}", "Art,Bild,links,oben,Breite,Höhe,Teil\n");
  EXPECT_THAT(refusal(), HasSubstr("--columns"));
  lists("--boxes dataset/Mine --columns image=Bild,x0=links,y0=oben,width=Breite,height=Höhe,class=Art,split=Teil");
  expect_items(true);
  EXPECT_THAT(refusal("--boxes dataset/Mine --columns x0=left"),
              HasSubstr("no table of the images has all the columns"));
  EXPECT_THAT(refusal("--columns left=x"), HasSubstr("expected ROLE=NAME"));

  // These fit the images as corners, and as a corner with a width and a height.
  start_again();
  add_images("{kind}/{name}.png");
  add_lines("boxes.csv", "{name},4,6,24,30");
  EXPECT_THAT(refusal(), HasSubstr("may be corners"));
  lists("--boxes dataset/Mine --columns x0=2,y0=3,width=4,height=5");
  expect_items(false, {{4, 6, 28, 36}});
}

TEST_F(Tables, NumberedTablesAsInCub) {
  add_images("images/{kind}/{name}.jpg");
  add_images("segmentations/{kind}/{name}.png");
  add("classes.txt", "0 ant\n1 bee");
  add_lines("images.txt", "{number} {kind}/{name}.jpg");
  add_lines("image_class_labels.txt", "{number} {label}");
  add_lines("bounding_boxes.txt", "{number} 40.0 6.0 24.0 30.0");
  add_lines("photographers.txt", "{number} Someone Else");
  add_lines("parts/part_locs.txt", "{number} 1 5.0 5.0 1");
  std::string division;
  for (const auto& item : items()) division += filled(item.split == "test" ? "{number} 0\n" : "{number} 1\n", item);
  add("train_test_split.txt", division);
  for (const char* flags : {"--masks dataset/Mine/segmentations", "--boxes dataset/Mine --classes_from annotations"}) {
    lists(flags);
    EXPECT_THAT(sizes(), ElementsAre(12, 2, 6));
    EXPECT_THAT(classes(), ElementsAre("ant", "bee"));
    for (const auto& item : items()) {
      EXPECT_EQ(splits_by_id().at(filled("images/{kind}/{name}.jpg", item)) == "test", item.split == "test");
    }
  }
  EXPECT_EQ(listed("test").boxes, std::vector<Box>(6, {40, 6, 64, 36}));
}

TEST_F(Tables, ListsForEachLevelAsInAircraft) {
  add_images("images/{name}.jpg");
  add_lines("images_box.txt", "{name} 40 6 64 36");
  add_lines("images_{split}.txt", "{name}");
  add_lines("images_variant_{split}.txt", "{name} {kind} 737");
  add_lines("images_family_{split}.txt", "{name} insect");
  add_lines("images_manufacturer_{split}.txt", "{name} animal");
  run_ok(root, "cat images_variant_train.txt images_variant_val.txt > images_variant_trainval.txt");
  lists();
  expect_items(true);
  EXPECT_THAT(classes(), ElementsAre("ant 737", "bee 737"));
}

TEST_F(Tables, KagglesSolutionStrings) {
  add_images("{split}/{name}.JPEG");
  add_lines("LOC_{split}_solution.csv", "{name},{kind} 40 6 64 36 {kind} 2 40 20 58 ", "ImageId,PredictionString\n");
  add_lines("LOC_sample_submission.csv", "{name},ant 1 1 9 9", "ImageId,PredictionString\n");
  lists();
  expect_items(true, {{40, 6, 64, 36}, {2, 40, 20, 58}});
}

TEST_F(Tables, HuggingFacesMetadata) {
  add_images("{split}/{name}.jpg");
  for (const std::string objects :
       {R"({"bbox": [[40, 6, 24, 30], [2, 40, 18, 18]], "categories": [{label}, {label}]})",
        R"([{"bbox": [40, 6, 24, 30], "label": {label}}, {"bbox": [2, 40, 18, 18], "label": {label}}])"}) {
    add_lines("{split}/metadata.jsonl", R"({"file_name": "{name}.jpg", "objects": )" + objects + "}");
    lists();
    expect_items(true, {{40, 6, 64, 36}, {2, 40, 20, 58}});
    EXPECT_THAT(classes(), ElementsAre("0", "1"));
  }
}

TEST_F(Tables, ColumnsOfClassesThatDifferMatterOnlyIfTheyAreNeeded) {
  add_images("images/{kind}_{name}.jpg");
  add_images("annotations/trimaps/{kind}_{name}.png");
  add_lines("annotations/list.txt", "{kind}_{name} {label} 1 1",
            "#Image CLASS-ID SPECIES BREED ID\n#ID: 1:37 Class ids\n");
  add_lines("annotations/{split}.txt", "{kind}_{name} {label} 1 1");
  EXPECT_THAT(refusal("--masks dataset/Mine/annotations/trimaps"), HasSubstr("choose one with --columns class=NAME"));
  lists("--masks dataset/Mine/annotations/trimaps --classes_from file_names");
  expect_items(true, {});
}

TEST_F(Tables, ADamagedOneIsRefusedWithItsLine) {
  add_images("{split}/{name}.jpg");
  add_lines("{split}/metadata.jsonl",
            R"({"file_name": "{name}.jpg", "label": "{kind}", "bbox": ["40", "6", "24", "30"]})");
  lists();
  expect_items(true);
  add("val/metadata.jsonl", read_file(root / "val/metadata.jsonl") + "{,");
  EXPECT_THAT(refusal(), HasSubstr("val/metadata.jsonl:7 is damaged"));
  add("notes.csv", "file,note,label\n0001.jpg,\"two\nlines\",ant");
  EXPECT_THAT(refusal(), HasSubstr("notes.csv:2: a cell in quotes has a line break"));
}

TEST_F(Tables, TypedClassesAreOneWhateverTheirCase) {
  add_images("{name}.png");
  add("labels.csv", "file,label\n0000,sea lion\n0001,Sea_Lion\n0002,ant");
  lists("");
  EXPECT_THAT(classes(), ElementsAre("ant", "sea lion"));
}

TEST_F(Tables, ClassesForAllAndBoxesForSome) {
  add_images("{split}/{name}.png");
  std::string table = "file,label,xmin,ymin,xmax,ymax\n";
  for (const auto& item : items())
    table += filled(item.split == "train" ? "{name},{kind},,,,\n" : "{name},{kind},40,6,64,36\n", item);
  add("all.csv", table);
  lists();
  EXPECT_THAT(sizes(), ElementsAre(8, 6, 6));
  EXPECT_THAT(listed("train").labels, ElementsAre(0, 0, 0, 0, 1, 1, 1, 1));
}

TEST_F(Tables, ClassesThatContradictEachOtherAreRefused) {
  add_images("batch{label}/{name}.png");
  add_lines("labels.csv", "{name},{split}ing set of {number}", "file,label\n");
  EXPECT_THAT(refusal(""), HasSubstr("--classes_from"));
  add_lines("more.csv", "{name},{kind}", "file,label\n");
  EXPECT_THAT(refusal("--classes_from annotations"), HasSubstr("different classes"));
}

}  // namespace
}  // namespace wsol::test
