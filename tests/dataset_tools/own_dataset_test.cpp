// wsol_data lists, on datasets in the shapes that annotation tools and public datasets give them.
#include "dataset_tools/published_dataset.hpp"

namespace wsol::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::Each;

class OwnDataset : public PublishedDataset {
 protected:
  void add_jpeg(const std::string& id, ImageSize size = {40, 20}) const { add(id, flat_image(size, 9, ".jpg") + id); }
  /// Image i has the box 4,2 to 24,12, of the class ant if i is even, and otherwise bee.
  static std::string coco(const std::vector<std::string>& names, const std::string& more_boxes = "") {
    std::vector<std::string> images;
    std::vector<std::string> boxes;
    for (std::size_t i = 0; i < names.size(); ++i) {
      images.push_back(fmt::format(R"({{"id": {}, "file_name": {:?}, "width": 40, "height": 20}})", i, names[i]));
      boxes.push_back(fmt::format(
          R"({{"image_id": {}, "category_id": {}, "bbox": [4, 2, 20, 10], "segmentation": [[1]]}})", i, 1 + (i % 2)));
    }
    return fmt::format(R"({{"annotations": [{}{}], "images": [{}], "categories": [{{"id": 0, "name": "insects"}},
        {{"id": 1, "name": "ant"}}, {{"id": 2, "name": "bee"}}]}})",
                       fmt::join(boxes, ","), more_boxes, fmt::join(images, ","));
  }
  /// Adds PLACE/0.jpg and so on, and returns their names after `prefix`.
  std::vector<std::string> add_images(const std::string& place, int count, const std::string& prefix = "") const {
    std::vector<std::string> names;
    for (int i = 0; i < count; ++i) {
      add_jpeg(fmt::format("{}{}.jpg", place, i));
      names.push_back(fmt::format("{}{}.jpg", prefix, i));
    }
    return names;
  }

  std::string class_lines() const { return read_file(metadata / class_names_file); }

  Box box{4, 2, 24, 12};
};

TEST_F(OwnDataset, CocoInSplitFoldersWhoseFileNamesRepeat) {
  int count = 8;
  for (const std::string split : {"train/", "valid/", "test/"}) {
    add(split + "_annotations.coco.json", coco(add_images(split, count -= 2)));
  }
  add("README.roboflow.txt", "Exported on 1 2 3 4 5");
  EXPECT_THAT(lists("--boxes dataset/Mine"), AllOf(ContainsRegex("bee +3 +2 +1"), Not(HasSubstr("warning"))));
  EXPECT_EQ(class_lines(), "ant\nbee\n");
  EXPECT_THAT(listed("val").boxes, ElementsAre(box, box, box, box));
  EXPECT_EQ(listed("val").ids[2], "valid/1.jpg");
}

TEST_F(OwnDataset, OneFolderAsLabelStudioExportsIt) {
  write_file(folder / "result.json", coco(add_images("images/", 20, R"(..\media\upload\4\cb0618f6-)")));
  EXPECT_THAT(lists("--boxes result.json"), HasSubstr("classes come from the annotations"));
  EXPECT_EQ(class_lines(), "ant\nbee\n");
  EXPECT_THAT(sizes(), ElementsAre(14, 2, 4));
  EXPECT_THAT(refusal(""), HasSubstr("nothing gives the classes"));
}

TEST_F(OwnDataset, CocoAsItIsPublished) {
  const auto names = add_images("train2017/", 12);
  const std::string flaws = R"(, {"image_id": 0, "category_id": 1, "bbox": [9.6, 8.3, 1.03, 0]},
      {"image_id": 77, "category_id": 1, "bbox": [1, 1, 5, 5]}, {"image_id": "1", "category_id": 2, "bbox": [-1, NaN, -Infinity, 2]},
      {"image_id": 2, "category_id": 2, "bbox": [0, 0, 40, 20], "iscrowd": 1},
      {"image_id": 11, "category_id": 1, "bbox": ["0", 0, 40, 20]})";
  add("annotations/instances_train2017.json", coco(names, flaws));
  add("annotations/keypoints_train2017.json", coco({"0.jpg"}));
  add("annotations/instances_val2017.json", coco(add_images("val2017/v", 3, "v")));
  add("annotations/captions_val2017.json",
      R"({"images": [{"id": 0, "file_name": "v0.jpg"}], "annotations": [{"image_id": 0}]})");
  add("annotations/notes.json", "{,");
  add("train2017/broken.jpg", "");
  add_jpeg("val2017/background.jpg");
  EXPECT_THAT(
      lists("--boxes dataset/Mine/annotations --several_classes leave_out"),
      AllOf(HasSubstr("not in pixels: 1,"), HasSubstr("does not list: 1,"), HasSubstr("unreadable: 1,"),
            HasSubstr("ignored objects: 1,"), HasSubstr("hold no boxes: 2,"), HasSubstr("repeat another file's: 1,"),
            HasSubstr("keeps them): 1, such as train2017/11.jpg"), HasSubstr("cannot be read: 1,"),
            HasSubstr("so no class: 1,"), HasSubstr("Images for test were held out")));
  EXPECT_THAT(sizes(), ElementsAre(8, 3, 3));
  lists("--boxes dataset/Mine/annotations --several_classes largest --test_share 0");
  EXPECT_THAT(listed("train").labels, ElementsAre(0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1));
  EXPECT_THAT(lists("--boxes dataset/Mine/annotations --test_share 0"), HasSubstr("12 images, 13 boxes; 13 pairs"));
  EXPECT_THAT(read_file(metadata / "train/class_labels.txt"), HasSubstr("train2017/11.jpg,0,1\n"));
  EXPECT_THAT(read_file(metadata / "train/localization.txt"),
              HasSubstr("11.jpg,4,2,24,12,1\ntrain2017/11.jpg,0,0,40,20,0\n"));
  add("annotations/other.json", coco({"1.jpg"}));
  add("annotations/other_train.json", coco({"1.jpg"}));
  EXPECT_THAT(refusal("--boxes dataset/Mine/annotations"), HasSubstr("give it different boxes"));
}

TEST_F(OwnDataset, VocWithItsClassMasksAndBoxes) {
  for (const auto& item : items()) {
    add_jpeg(filled("JPEGImages/{name}.jpg", item));
    add(filled("SegmentationClass/{name}.png", item), flat_image({40, 20}, 15, ".png"));
    add(filled("Annotations/{name}.xml", item),
        "<annotation><source><database>The VOC2007 Database</database></source><object><name>dog</name><bndbox>"
        "<xmin>5</xmin><ymin>3</ymin><xmax>24</xmax><ymax>12</ymax></bndbox></object></annotation>");
  }
  const std::string masks = "--class_masks dataset/Mine/SegmentationClass";
  EXPECT_THAT(lists(masks + " --boxes dataset/Mine/Annotations"), HasSubstr("named as in PASCAL VOC"));
  const auto test = listed("test");
  EXPECT_THAT(test.labels_of(0), ElementsAre(11, 14));
  EXPECT_THAT(test.box_labels, Each(11));
  EXPECT_THAT(test.boxes, Each(box));
  EXPECT_THAT(std::string(test.class_masks[0]), HasSubstr("SegmentationClass/00"));
  lists(masks);
  EXPECT_EQ(listed("test").truth_kind, TruthKind::masks);
  EXPECT_THAT(listed("test").all_labels, Each(14));
  write_file(folder / "names.txt", "_background_\nant\nbee\n");
  EXPECT_THAT(refusal(masks + " --class_names names.txt"), HasSubstr("has the value 15, but only 1 to 2"));
}

TEST_F(OwnDataset, PredictionsComeBackWithTheirBestClass) {
  auto text = coco(add_images("", 4), R"(, {"image_id": 0, "category_id": 2, "bbox": [1, 1, 5, 5], "score": 0.9})");
  while (text.find("\"segmentation\": [[1]]") != std::string::npos)
    text.replace(text.find("\"segmentation\": [[1]]"), 21, "\"score\": 0.5");
  write_file(folder / "predicted.json", text);
  EXPECT_THAT(lists("--boxes predicted.json --val_share 0 --test_share 0"),
              HasSubstr("warning: there is no val split"));
  EXPECT_THAT(listed("train").boxes, ElementsAre(box, Box{1, 1, 6, 6}, box, box));
  EXPECT_THAT(listed("train").labels, ElementsAre(0, 1, 1, 1));
}

TEST_F(OwnDataset, YoloInEachLayoutAndWithEachFileOfNames) {
  const std::vector<std::array<std::string, 4>> layouts{
      {"{}/images/", "{}/labels/", "data.yaml", "nc: 2\nnames: ['bee',\n  \"ant\"]  # two\nroboflow:\n  url: x"},
      {"images/{}/", "labels/{}/", "insects.yml", "path: .\r\nnames:\r\n  1: ant # small\r\n  0: bee\r\ntrain: x"},
      {"{}/images/", "{}/labels/", "data.yaml", "names:\n- bee\n- ant\nnc: 2"},
      {"obj_{}_data/", "obj_{}_data/", "obj.names", "bee\nant\n"},
      {"{}/", "{}/", "classes.txt", "bee\r\nant"}};
  for (const auto& [images, labels, names_file, names] : layouts) {
    fs::remove_all(root);
    add(names_file, names);
    for (const char* split : {"train", "valid", "test"}) {
      add_images(fmt::format(fmt::runtime(images), split), 3);
      const auto place = fmt::format(fmt::runtime(labels), split);
      add(place + "0.txt", "0 0.35 0.35 0.5 0.5\n7 0.5 0.5 0.1 0.1");
      add(place + "1.txt", "1 0.1 0.3 0.6 0.1 0.4 0.6\r\n");  // A polygon.
      add(place + "2.txt", "");
    }
    EXPECT_THAT(lists("--boxes dataset/Mine"), HasSubstr("has no name: 3,")) << names;
    EXPECT_EQ(class_lines(), "ant\nbee\n") << names;
    EXPECT_THAT(listed("val").boxes, ElementsAre(box, box)) << names;
    EXPECT_THAT(std::string(listed("val").ids[0]), ContainsRegex("valid.*/1.jpg")) << names;
  }
}

TEST_F(OwnDataset, VocWithItsImageSetsAndCvatsOwnXml) {
  add_images("VOC2007/JPEGImages/", 4);
  add_jpeg("VOC2007/SegmentationClass/0.png");
  std::string cvat = "<annotations><meta/>";
  for (int i = 0; i < 4; ++i) {
    const char* name = i == 0 ? "Train" : "car";
    add(fmt::format("VOC2007/Annotations/{}.xml", i),
        fmt::format(
            "<annotation><filename>old.jpg</filename><size><width>0</width></size><object><name>{}</name><bndbox>"
            "<xmin>4</xmin><ymin>2</ymin><xmax>24</xmax><ymax>12</ymax></bndbox></object><object/></annotation>",
            name));
    cvat += fmt::format(
        R"(<image name="{}.jpg" width="40" height="20"><box label="{}" xtl="4" ytl="2" xbr="24" ybr="12"/></image>)", i,
        name);
  }
  write_file(folder / "cvat.xml", cvat + "</annotations>");
  for (const auto& [name, text] :
       {std::pair("train", "0\n1"), {"val", "2"}, {"trainval", "0\n1\n2"}, {"test", "3"}, {"car_val", "0 -1"}}) {
    add(fmt::format("VOC2007/ImageSets/Main/{}.txt", name), text);
  }
  for (const std::string boxes : {"dataset/Mine/VOC2007/Annotations", "cvat.xml"}) {
    EXPECT_THAT(lists("--boxes " + boxes), HasSubstr("warning: val has no image of 1 of the 2 classes: Train"));
    EXPECT_THAT(sizes(), ElementsAre(2, 1, 1));
    EXPECT_THAT(listed("test").boxes, ElementsAre(box));
  }
}

TEST_F(OwnDataset, AClassMayBeCalledTrainAndFoldersNeedNotBeClasses) {
  add_images("car/", 2);
  add_images("train/", 2);
  lists("");
  EXPECT_EQ(class_lines(), "car\ntrain\n");
  write_file(folder / "boxes.json", coco({"car/0.jpg", "car/1.jpg", "train/0.jpg", "train/1.jpg"}));
  EXPECT_THAT(refusal("--boxes boxes.json"), HasSubstr("--classes_from"));
  EXPECT_THAT(lists("--boxes boxes.json --classes_from annotations"), HasSubstr("label 0 was car and is now ant"));
  fs::remove_all(root / "train");
  EXPECT_THAT(lists(""), HasSubstr("warning: there is only one class"));
}

TEST_F(OwnDataset, BoxesOnAnUprightPhotographAreTurnedWithIt) {
  // The stored image is 40 x 20. Each box is the upright image's top left corner, a quarter wide and half high.
  const std::vector<Box> as_stored{{0, 0, 10, 10}, {30, 0, 40, 10}, {30, 10, 40, 20}, {0, 10, 10, 20},
                                   {0, 0, 20, 5},  {0, 15, 20, 20}, {20, 15, 40, 20}, {20, 0, 40, 5}};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    std::string exif(
        "\xFF\xE1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0?\0\0\0\0\0\0",
        36);
    exif[exif.find('?')] = orientation;
    add(fmt::format("{:d}.jpg", orientation), flat_image({40, 20}, 9, ".jpg").insert(2, exif));
    add(fmt::format("{:d}.txt", orientation), "0 0.125 0.25 0.25 0.5");
  }
  lists("--boxes dataset/Mine --val_share 0 --test_share 0 --drawn_on upright");
  EXPECT_EQ(listed("train").boxes, as_stored);
  for (const auto& [name, size] : {std::pair("1.png", ImageSize{4, 2}), {"6.png", {2, 4}}, {"8.png", {4, 2}}}) {
    write_file(folder / "masks" / name, flat_image(size, 1));
  }
  EXPECT_THAT(lists("--boxes dataset/Mine --masks masks --drawn_on upright"),
              HasSubstr("their mask may follow: 1, such as 6.jpg"));
}

TEST_F(OwnDataset, MasksBesideTheirImages) {
  for (const std::string place : {"train/cat/", "train/dog/", "val/cat/", "val/dog/", "test/cat/", "test/dog/"}) {
    for (const char* name : {"a_1.jpg", "a_1_m0.png", "a_1_m1.png", "a_1_ignore.png", "a_1_2.jpg"})
      add_jpeg(place + name);
  }
  EXPECT_THAT(lists("--masks dataset/Mine"), HasSubstr("val images with no truth: 2,"));
  EXPECT_THAT(sizes(), ElementsAre(4, 2, 2));
  EXPECT_THAT(
      read_file(folder / "metadata/Mine/val/localization.txt"),
      ::testing::StartsWith(
          "val/cat/a_1.jpg,val/cat/a_1_m0.png,val/cat/a_1_ignore.png\nval/cat/a_1.jpg,val/cat/a_1_m1.png,\nval/dog"));
  lists("--masks dataset/Mine --without_mask background");
  EXPECT_THAT(open_split(roots_in(folder.path(), "Mine"), {"test"}, {}).mask(1), Each(mask_background));
  EXPECT_THAT(lists(""), HasSubstr("masks that --masks does not name: 18,"));
}

TEST_F(OwnDataset, TrimapsInAFolderOfTheirOwnAndClassesInFileNames) {
  for (const std::string name : {"great_pyrenees_", "Bengal_"}) {
    for (const auto& file : add_images("images/" + name, 5, name)) {
      write_file((folder / "trimaps" / file).replace_extension(".png"),
                 encode_image(std::vector<std::uint8_t>{1, 2}, {2, 1}, ".png"));
    }
  }
  EXPECT_THAT(refusal("--masks trimaps"), HasSubstr("--classes_from file_names if its class is 'Bengal'"));
  for (const std::string masks : {"trimaps", "dataset/Mine/annotations/trimaps"}) {
    if (masks != "trimaps") run_ok(folder.path(), "mkdir dataset/Mine/annotations && mv trimaps " + masks);
    lists("--classes_from file_names --masks " + masks);
    EXPECT_EQ(class_lines(), "Bengal\ngreat_pyrenees\n");
    EXPECT_THAT(sizes(), ElementsAre(6, 2, 2));
    auto options = roots_in(folder.path(), "Mine");
    options.mask_foreground = {1};
    EXPECT_EQ(std::ranges::count(open_split(options, {"test"}, {}).mask(0), mask_foreground), map_pixels / 2);
  }
}

TEST_F(OwnDataset, ListsFromClassFoldersAndCoco) {
  std::string images;
  std::string boxes;
  for (int image = 0; image < 20; ++image) {
    add_jpeg(fmt::format("{}/{}.png", image < 10 ? "sea_lion" : "cat", image), {40, 30});
    images += fmt::format(R"({{"id": {0}, "file_name": "export/{0}.png", "width": 40, "height": 30}},)", image);
    for (const auto* members :
         {R"(7, "bbox": [1.4, 2.6, 10, 40])", R"(8, "bbox": [5, 6, 7, 8])", R"(8, "iscrowd": 1)"}) {
      boxes += fmt::format(R"({{"image_id": {}, "category_id": {}}},)", image, members);
    }
  }
  images.pop_back();
  boxes.pop_back();
  write_file(folder / "coco.json", fmt::format(R"({{"images": [{}], "annotations": [{}], "categories":
      [{{"id": 7, "name": "Sea Lion"}}, {{"id": 8, "name": "cat"}}]}})",
                                               images, boxes));
  write_file(folder / "dataset/Mine/cat/._10.png", "left by a Mac");
  run_ok(folder.path(), "wsol_data lists --dataset Mine --boxes coco.json && wsol_data pack --dataset Mine");
  EXPECT_EQ(read_file(folder / "metadata/Mine/class_names.txt"), "cat\nsea_lion\n");
  EXPECT_EQ(listed("train").size(), 14);
  EXPECT_THAT(listed("test").labels, ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(listed("val").boxes, ElementsAre(Box{5, 6, 12, 14}, Box{1, 3, 11, 30}));
  EXPECT_EQ(run_ok(folder.path(), "cat metadata/Mine/*/image_ids.txt | sort -u | wc -l"), "20\n");
  EXPECT_THAT(run(folder.path(), "wsol_data lists --dataset Mine").output, HasSubstr("--overwrite"));
}

TEST_F(OwnDataset, AnnotationsThatAreNestedTooDeeplyAreRefused) {
  add_jpeg("a/1.png");
  std::string xml;
  for (int level = 0; level < 100'000; ++level) xml += "<annotation>";
  write_file(folder / "deep.xml", xml);
  write_file(folder / "deep.json", std::string(1'000'000, '['));
  for (const std::string name : {"deep.xml", "deep.json"}) {
    EXPECT_THAT(refusal("--boxes " + name), HasSubstr(name + " is nested too deeply"));
  }
}

TEST_F(OwnDataset, ListsFromSplitFoldersAndVoc) {
  for (const char* id : {"train/a/1.jpg", "train/b/2.jpg", "Validation/b/3,x.JPG"}) add_jpeg(id, {40, 30});
  const std::string xml =
      "<annotation><size><width>40</width><height>30</height></size><object><name>thing</name><bndbox>"
      "<xmin> 3 </xmin><ymin>4.0</ymin><xmax>20</xmax><ymax>25</ymax></bndbox></object></annotation>";
  const std::string flags = "--boxes voc";
  write_file(folder / "voc/1.xml", xml);
  EXPECT_THAT(refusal(flags), HasSubstr("Validation/b/3,x.JPG has no box"));
  write_file(folder / "voc/3,x.xml", xml);
  lists(flags);
  EXPECT_THAT(listed("val").labels, ElementsAre(1));
  EXPECT_THAT(listed("val").boxes, ElementsAre(Box{3, 4, 20, 25}));
  replace_in_file(folder / "voc/1.xml", ">40<", ">80<");
  EXPECT_THAT(refusal(flags), HasSubstr("1.xml says 80x30"));
  add_jpeg("train/a/3,x.jpg", {40, 30});
  EXPECT_THAT(refusal(flags), HasSubstr("is ambiguous"));
}

TEST_F(OwnDataset, ThePetsSampleGivesTheTruthOfItsOwnLists) {
  WSOL_NEEDS_TEST_DATA();
  const auto sample = data_folder() / "data/sample";
  run_ok(folder.path(),
         fmt::format("wsol_data lists --dataset Pets --data_root '{0}' --masks '{0}/Pets'", sample / "dataset"));
  for (const char* split : {"val", "test"}) {
    const auto file = fs::path("metadata/Pets") / split / "localization.txt";
    EXPECT_THAT(split_words(read_file(folder / file), "\n"),
                ::testing::UnorderedElementsAreArray(split_words(read_file(sample / file), "\n")));
  }
}

}  // namespace
}  // namespace wsol::test
