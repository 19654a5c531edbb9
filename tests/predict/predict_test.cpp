#include "predicting.hpp"
#include "wsol/images/image.hpp"
#include "wsol/metrics/boxes.hpp"

namespace wsol::test {

TEST_F(Predict, BoxesAreThoseThatEvaluationScoresInTheImagesOwnPixels) {
  generate("Shapes", TruthKind::boxes, 128, 40);
  write_file(folder / "metadata/Shapes/class_names.txt", "ant\nbee\ncat\ndog\n");
  run_ok(train(1, "a",
               "--epochs 3 --lr 0.01 --lr_decay_frequency 4 --resize_size 104 --crop_size 96 --box_v2_metric FALSE"));
  run_ok(predict(1, "--checkpoint train_log/a --dataset Shapes --split val --use_true_class --output true.json"));
  run_ok(predict(1, "--checkpoint train_log/a --images dataset/Shapes/val --output likeliest.json"));

  const auto val = read_result(file_of("a", "val_result.json"));
  const auto found = coco("true.json");
  EXPECT_EQ(found["info"]["threshold"], val.quality_threshold);
  EXPECT_EQ(found["info"]["threshold_from"], "val");
  EXPECT_EQ(found["categories"][1], (nlohmann::json{{"id", 2}, {"name", "bee"}}));
  const auto split =
      open_split({"Shapes", folder / "dataset", folder / "metadata", "", folder / "shards"}, {"val", 96}, {});
  ASSERT_EQ(found["annotations"].size(), 40U);
  double total_quality = 0;
  for (int image = 0; image < 40; ++image) {
    const auto& annotation = found["annotations"][image];
    EXPECT_EQ(annotation["category_id"], split.label(image) + 1);
    const auto size = read_image_size(read_file(folder / "dataset/Shapes" / split.id(image)), "");
    EXPECT_EQ(found["images"][image]["width"], size.width);
    const std::array<double, 4> bbox = annotation["bbox"];
    const auto on_grid = [](double place, int side) {
      return std::min(static_cast<int>(std::lround(place * map_side / side)), map_side - 1);
    };
    const Box box{on_grid(bbox[0], size.width), on_grid(bbox[1], size.height), on_grid(bbox[0] + bbox[2], size.width),
                  on_grid(bbox[1] + bbox[3], size.height)};
    EXPECT_NEAR(100 * iou(box, split.boxes(image).front()), val.outcomes[image].quality + 0.5, 0.5001) << image;
    total_quality += val.outcomes[image].quality;
  }
  EXPECT_GT(total_quality / 40, 25) << "the boxes should be on the shapes";

  const auto likeliest = coco("likeliest.json");
  for (const auto& annotation : likeliest["annotations"]) {
    const std::string name = likeliest["images"][annotation["image_id"].get<int>() - 1]["file_name"];
    const auto outcome = std::ranges::find(val.outcomes, "val/" + name, &ImageOutcome::id);
    ASSERT_NE(outcome, val.outcomes.end());
    EXPECT_EQ(annotation["category_id"], outcome->predicted_label + 1);
    EXPECT_THAT(annotation["score"].get<double>(), AllOf(::testing::Ge(0.25), ::testing::Le(1)));
  }
  EXPECT_EQ(likeliest["annotations"].size(), 40U);

  // Away from its run, the checkpoint's threshold is chosen again.
  fs::copy_file(file_of("a", "last_checkpoint.safetensors"), folder / "alone.safetensors");
  EXPECT_THAT(run_ok(predict(2, "--checkpoint alone.safetensors --images dataset/Shapes/val --output alone.json")),
              HasSubstr("Scoring Shapes val"));
  EXPECT_EQ(coco("alone.json")["annotations"], likeliest["annotations"]);
}

TEST_F(Predict, TheThresholdIsTheBestForTheLargestContour) {
  generate("Shapes", TruthKind::boxes, 41, 40);
  run_ok(train(1, "a", "--epochs 0 --resize_size 128 --crop_size 128"));  // Its maps have many regions.
  run_ok(
      "OMP_NUM_THREADS=1 wsol_dist evaluate --dataset Shapes --split val --device cpu --checkpoint train_log/a "
      "--box_v2_metric FALSE --output largest.json");
  const double best = read_result(folder / "largest.json").quality_threshold;
  ASSERT_NE(best, read_result(file_of("a", "val_result.json")).quality_threshold);
  const auto command = predict(1, "--checkpoint train_log/a --dataset Shapes --output a.json");
  EXPECT_THAT(run_ok(command), Not(HasSubstr("Scoring")));
  EXPECT_EQ(coco("a.json")["info"]["threshold"], best);
  EXPECT_THAT(run_ok("sed -i /largest_contour_threshold/d train_log/a/val_result.json && " + command),
              HasSubstr("Scoring"));
  EXPECT_EQ(coco("a.json")["info"]["threshold"], best);
}

TEST_F(Predict, IdsAreThoseOfTheCocoFileThatTheListsCameFrom) {
  run_ok(train(1, "a", "--epochs 0"));
  write_file(folder / "metadata/Shapes/test/coco_image_ids.txt",
             "test/1/00001.jpg,70\ntest/0/00000.jpg,\"\"\"first\"\"\"\n");
  write_file(folder / "metadata/Shapes/test/coco_category_ids.txt", "0,9\n1,3\n3,5\n");
  run_ok(predict(1, "--checkpoint train_log/a --dataset Shapes --use_true_class --output a.json"));
  const auto found = coco("a.json");
  const auto expected = nlohmann::json::parse(R"([["first", 9], [70, 3], [71, 10], [72, 5]])");
  for (int image = 0; image < 4; ++image) {
    EXPECT_EQ(found["images"][image]["id"], expected[image][0]);
    EXPECT_EQ(found["annotations"][image]["image_id"], expected[image][0]);
    EXPECT_EQ(found["annotations"][image]["category_id"], expected[image][1]);
    EXPECT_EQ(found["categories"][image]["id"], expected[image][1]);
  }
}

TEST_F(Predict, AnyNumberOfRanksListsWhatIsUnreadableAndDoesTheRest) {
  run_ok(train(1, "a", "--epochs 0"));
  run_ok(
      "cp -r dataset/Shapes photos && cd photos && echo '<html>' >bad.jpg && ln -s nowhere gone.png && ln -s .. "
      "val/loop && touch notes.txt ._val.jpg");
  const std::string flags = "--checkpoint train_log/a --images photos --threshold 0.4 --output ";
  const auto saving = predict(1, flags + "one.json --save_scoremaps maps --save_overlays photos/seen");
  EXPECT_THAT(run_ok(saving), HasSubstr("2 of 67 images cannot be read"));
  run_ok(predict(2, flags + "two.json"));
  EXPECT_EQ(read_file(folder / "two.json"), read_file(folder / "one.json"));

  const auto found = coco("one.json");
  EXPECT_EQ(found["info"]["threshold_from"], "flag");
  EXPECT_EQ(found["images"].size(), 65U);
  ASSERT_EQ(found["unreadable"].size(), 2U);
  EXPECT_EQ(found["unreadable"][0]["file_name"], "bad.jpg");
  EXPECT_EQ(run_ok("find maps -name '*.npy' | wc -l; find . -name '*.unpublished'"), "65\n");
  EXPECT_GE(read_image_size(read_file(folder / "photos/seen/val/0/00000.jpg.png"), "").width, 2 * map_side);
  run_ok(saving);  // Its own outputs may be written again.
}

TEST_F(Predict, RefusesWhatWouldLoseAFileOrMislead) {
  run_ok(train(1, "a", "--epochs 0"));
  write_file(folder / "mine.json", R"({"images": []})");
  const std::string photos = "--checkpoint train_log/a --images dataset/Shapes/val ";
  EXPECT_THAT(refusal(predict(2, photos + "--output mine.json")), HasSubstr("would overwrite"));
  EXPECT_THAT(refusal(predict(1, photos + "--output a.json --save_overlays dataset")), HasSubstr("did not write"));
  EXPECT_THAT(refusal(predict(1, photos + "--output a.json --use_true_class")), HasSubstr("need --dataset"));
  EXPECT_THAT(refusal(predict(2, "--checkpoint train_log/a --images metadata --output a.json")), HasSubstr("holds no"));
  write_file(folder / "metadata/Shapes/class_names.txt", "3\n2\n1\n0\n");
  EXPECT_THAT(refusal(predict(1, "--checkpoint train_log/a --dataset Shapes --use_true_class --output a.json")),
              HasSubstr("label 0"));
  run_ok("mv dataset photos && rm -r metadata shards train_log/a/val_result.json");
  EXPECT_THAT(refusal(predict(2, "--checkpoint train_log/a --images photos --output a.json")),
              HasSubstr("give --threshold"));
  EXPECT_FALSE(fs::exists(folder / "a.json"));
}

TEST_F(Predict, AMethodWithoutAClassifierFindsObjects) {
  generate("Masks", TruthKind::masks, 0, 10);
  run_ok(train(1, "a", "--dataset Masks --wsol_method fsl --epochs 1"));
  run_ok(predict(1, "--checkpoint train_log/a --dataset Masks --output a.json"));
  EXPECT_EQ(coco("a.json")["categories"], (nlohmann::json::parse(R"([{"id": 1, "name": "object"}])")));
  EXPECT_EQ(coco("a.json")["annotations"].size(), 10U);
  EXPECT_THAT(coco("a.json")["info"]["threshold_note"].get<std::string>(), HasSubstr("pIoU"));
}

}  // namespace wsol::test
