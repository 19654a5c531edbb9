// wsol_data lists takes boxes, masks and the names of classes as their files mean them.
#include "dataset_tools/published_dataset.hpp"

namespace wsol::test {
namespace {

class Annotations : public PublishedDataset {
 protected:
  static std::string coco_object(const std::string& members) {
    return R"({"image_id": {number}, "category_id": {label}, )" + members + "}";
  }
  void add_cvat(const std::string& shapes) const {
    const auto images = for_each(R"(<image name="{name}.png" width="80" height="60">)" + shapes + "</image>");
    add("annotations.xml", "<annotations>" + images + "</annotations>");
  }
  void add_label_studio(const std::string& value) const {
    add("export.json", "[" +
                           for_each(R"({"data": {"image": "/data/upload/1/0a1b{name}-{name}.png"}, "annotations": [
        {"was_cancelled": true, "result": []}, {"result": [{"type": "rectanglelabels", "original_width": 80,
        "original_height": 60, "value": {"rectanglelabels": ["{kind}"], )" +
                                        value + "}}]}]}",
                                    ",") +
                           "]");
  }
  /// That each of these ways to annotate the images gives these boxes.
  void expect_each_gives(const std::vector<std::function<void()>>& ways, const Box& box) const {
    for (std::size_t way = 0; way < ways.size(); ++way) {
      SCOPED_TRACE(way);
      start_again();
      add_images("images/{name}.png");
      ways[way]();
      lists();
      expect_items(false, {box});
    }
  }
};

TEST_F(Annotations, EachFormatGivesTheBox) {
  expect_each_gives(
      {[&] { add_voc("Annotation/{kind}/{name}"); },
       [&] { add_cvat(R"(<mask label="{kind}" rle="5, 710, 5" left="40" top="6" width="24" height="30"/>)"); },
       [&] { add_cvat(R"(<polygon label="{kind}" points="40,10;64,6;50,36"/>)"); },
       [&] { add_cvat(R"(<ellipse label="{kind}" cx="52" cy="21" rx="15" ry="12" rotation="90"/>)"); },
       [&] { add_label_studio(R"("x": 50, "y": 10, "width": 30, "height": 50, "rotation": 0)"); },
       [&] { add("boxes.json", coco(coco_object(R"("bbox": [40, 6, 64, 36], "bbox_mode": 0)"))); },
       [&] {
         add("create_ml.json", "[" +
                                   for_each(R"({"image": "{name}.png", "annotations": [{"label": "{kind}",
                 "coordinates": {"x": 52, "y": 21, "width": 24, "height": 30}}]})",
                                            ",") +
                                   "]");
       },
       [&] { add_yolo("0.65 0.35 0.3 0.5 0.9"); }},
      {40, 6, 64, 36});
}

TEST_F(Annotations, ATurnedBoxGivesItsBounds) {
  const std::string turn = "<attributes><attribute><name>rotation</name><value>60.0</value></attribute></attributes>";
  expect_each_gives(
      {[&] { add("boxes.json", coco(coco_object(R"("bbox": [20, 25, 40, 10], "attributes": {"rotation": 60.0})"))); },
       [&] { add_voc("{name}.xml", voc_object("20 25 60 35", turn)); },
       [&] { add_cvat(R"(<box label="{kind}" xtl="20" ytl="25" xbr="60" ybr="35" rotation="60"/>)"); },
       [&] { add_label_studio(R"("x": 42.91, "y": 16.97, "width": 50, "height": 16.667, "rotation": 60)"); }},
      {26, 10, 54, 50});
  start_again();
  add_yolo("0.5 0.5 0.5 0.166667 60");
  EXPECT_THAT(refusal(), HasSubstr("the last number, 60, is no confidence"));
}

TEST_F(Annotations, DifficultAndIgnoredObjectsAreNoTruth) {
  expect_each_gives(
      {[&] { add_voc("{name}.xml", voc_object() + voc_object("2 40 20 58", "<difficult>1</difficult>")); },
       [&] { add("boxes.json", coco(coco_object(R"("bbox": [2, 40, 18, 18], "ignore": 1)") + "," + coco_box)); },
       [&] {
         add_lines("boxes.csv", "{name},{kind},40,6,64,36,0\n{name},{kind},2,40,20,58,1",
                   "id,class,x0,y0,x1,y1,difficult\n");
       }},
      {40, 6, 64, 36});
  EXPECT_THAT(lists(), HasSubstr("difficult or ignored objects: 20,"));
}

TEST_F(Annotations, CornersWhereTheFormatHasSidesAreRefused) {
  add_images("{name}.png");
  add("boxes.json", coco(coco_object(R"("bbox": [40, 6, 64, 36])")));
  EXPECT_THAT(refusal(), HasSubstr("20 of 20 boxes reach outside their images"));
}

TEST_F(Annotations, YoloOnATurnedImageNeedsToBeToldWhichPicture) {
  add_yolo();
  const std::string exif(
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0",
      36);
  add("images/0003.png", flat_image({80, 60}, 9, ".jpg").insert(2, exif));
  const auto tiff = exif.substr(10);
  add("images/0005.png", flat_image({80, 60}, 9)
                             .insert(33, std::string("\0\0\0\x1A"
                                                     "eXIf",
                                                     8) +
                                             tiff + "crc "));
  add("images/0007.png", flat_image({80, 60}, 9, ".webp") + std::string("EXIF\x1A\0\0\0", 8) + tiff);
  EXPECT_THAT(refusal(), AllOf(HasSubstr("0003.png has an EXIF rotation"), HasSubstr("--drawn_on")));
  lists("--boxes dataset/Mine --drawn_on stored");
  expect_items(false);
  for (const char* name : {"0003", "0005", "0007"}) add(fmt::format("labels/{}.txt", name), "1 0.65 0.65 0.5 0.3");
  lists("--boxes dataset/Mine --drawn_on upright");
  expect_items(false);
}

TEST_F(Annotations, ALargeYoloFileIsRead) {
  add_yolo();
  std::string padding;
  for (int line = 0; line < 20; ++line) padding += std::string(900'000, ' ') + '\n';
  add("labels/0000.txt", padding + "0 0.65 0.35 0.3 0.5");
  lists();
  expect_items(false);
}

TEST_F(Annotations, YamlIsReadAsYaml) {
  add_yolo();
  for (const char* yaml : {R"(names: ["caf\xE9", "\u732B"])", "nc: 2\rnames:\r  0: caf\u00E9\r  1: \u732B\r",
                           "\uFEFFall: &all\n- cafe\u0301\n- \u732B\n\"names\" : *all"}) {
    add("data.yaml", yaml);
    lists();
    EXPECT_THAT(classes(), ElementsAre("caf\u00E9", "\u732B")) << yaml;
  }
  add("data.yaml", "names: [ant, bee");
  EXPECT_THAT(refusal(), HasSubstr("data.yaml is damaged"));
}

TEST_F(Annotations, ClassesThatAreAlikeInNameStayApart) {
  add_images("{name}.png");
  const std::map<Texts, Texts> classes_of_names{{{"crane", "crane"}, {"crane (0)", "crane (1)"}},
                                                {{"Q", "q"}, {"Q", "q"}},
                                                {{"Apple", "apple"}, {"Apple", "apple"}},
                                                {{"B", "B-"}, {"B", "B-"}}};
  for (const auto& [names, expected] : classes_of_names) {
    add("boxes.json",
        coco(coco_box, "", fmt::format(R"({{"id": 0, "name": "{}"}}, {{"id": 1, "name": "{}"}})", names[0], names[1])));
    lists();
    EXPECT_EQ(classes(), expected);
    expect_items(false);
  }
}

TEST_F(Annotations, TypedNamesAreOneClassOnlyIfTheyAreWords) {
  add_images("{name}.png");
  const Texts names{"Dog", "dog", "dog.", "\uFF44\uFF4F\uFF47", "\u00C9lan", "\u00E9lan", "Q", "q", "\u03A3", "\u03C3"};
  for (const auto& item : items()) {
    add(item.name + ".xml",
        "<annotation>" + voc_object("40 6 64 36", "", names[std::stoi(item.name) % 10]) + "</annotation>");
  }
  EXPECT_THAT(lists(), HasSubstr("dog for Dog"));
  EXPECT_THAT(classes(), ElementsAre("Dog", "Q", "q", "\u00C9lan", "\u03A3", "\u03C3"));
}

TEST_F(Annotations, UnicodeFormsAreOneName) {
  add_image("caf\u00E9/1.png");
  add_image("cafe\u0301/e\u0301.png");
  add_image("tea/1.png");
  add("boxes.csv", "file,x0,y0,x1,y1\ncaf\u00E9/\u00E9.png,4,4,9,9");
  lists();
  EXPECT_THAT(classes(), ElementsAre("caf\u00E9", "tea"));
  EXPECT_EQ(listed("test").ids[0], "cafe\u0301/e\u0301.png");
}

TEST_F(Annotations, OnlyTheLastNumberOfAFileNameIsNoPartOfItsClass) {
  for (const char* id :
       {"Boeing_737_1.png", "Boeing_747_2.png", "A320_3.png", "A380_4.png", "A380_4 (1).png", "cat.12.png", "cat7.png"})
    add_image(id);
  lists("--classes_from file_names");
  EXPECT_THAT(classes(), ElementsAre("A320", "A380", "Boeing_737", "Boeing_747", "cat"));
}

TEST_F(Annotations, TruthOfAMissingImageNeverGoesToANamesake) {
  for (const std::string mask : {"{kind}/masks/{name}.png", "masks/{kind}/{name}.png"}) {
    start_again();
    add_images("images/{kind}/{name}.png");
    add_images("truth/" + mask);
    add_image("truth/" + filled(mask, {"0008", "wasp"}));
    fs::rename(root / "images/ant/0008.png", root / "images/bee/0008.png");
    run_ok(root, "mv truth ..");
    EXPECT_THAT(lists("--masks dataset/truth"), HasSubstr("masks of images that are not there: 2,"));
  }
  start_again();
  for (const std::string split : {"train", "val"}) {
    add_images(split + "/images/{name}.png");
    add_lines(split + "/labels/{name}.txt", "{label} 0.65 0.35 0.3 0.5");
  }
  run_ok(root, "rm train/images/0008.png val/labels/0008.txt");
  lists("--boxes dataset/Mine --test_share 0");
  EXPECT_THAT(sizes(), ElementsAre(19, 19, 0));
}

TEST_F(Annotations, AMaskOfAnotherShapeIsRefused) {
  add_images("{kind}/{name}.jpg");
  add_images("{kind}/{name}.png");
  add_image("ant/0000.png", {40, 30});
  lists("--masks dataset/Mine");
  add_image("ant/0000.png", {60, 80});
  EXPECT_THAT(refusal("--masks dataset/Mine"), HasSubstr("is 60x80, but its image ant/0000.jpg is 80x60"));
}

TEST_F(Annotations, CocosIdsAreStoredWithTheLists) {
  add_images("{split}/{name}.png");
  add("boxes.json", coco(coco_box, "", R"({"id": 0, "name": "bee"}, {"id": 1, "name": "ant"})"));
  lists();
  EXPECT_THAT(stored().at("test/coco_image_ids.txt"), ::testing::StartsWith("test/0014.png,6\ntest/0015.png,5\n"));
  EXPECT_EQ(stored().at("test/coco_category_ids.txt"), "0,1\n1,0\n");
}

}  // namespace
}  // namespace wsol::test
