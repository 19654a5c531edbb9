// Class folders with no boxes, boxes that come later, and runs that learn nothing.
#include "predicting.hpp"
#include "wsol/metrics/unmeasured.hpp"

namespace wsol::test {

TEST_F(Predict, ClassFoldersAloneTrainAndPredictAndLaterBoxesScoreTheSameRun) {
  generate("Drawn", TruthKind::boxes, 4, 80);
  run_ok("cp -r dataset/Drawn/test dataset/Mine && wsol_data lists --dataset Mine");
  const auto training = train(2, "a", "--dataset Mine --epochs 2 --resume");
  EXPECT_THAT(run_ok(training),
              AllOf(HasSubstr("Classification"), HasSubstr("Localization was not measured"), Not(HasSubstr("nan"))));
  EXPECT_TRUE(read_json(file_of("a", "result.json"))["localization"].is_null());
  EXPECT_THAT(run_ok(training), HasSubstr("is finished"));
  EXPECT_THAT(run_ok("wsol_dist status train_log/a"), HasSubstr("localization not measured"));
  run_ok("wsol_dist report train_log/a");
  EXPECT_THAT(read_file(file_of("a", "report.html")), HasSubstr("Classification<b>"));
  EXPECT_THAT(refusal("wsol_dist compare train_log/a train_log/a/val_result.json"), HasSubstr("only a classification"));
  EXPECT_THAT(refusal(train(1, "b", "--dataset Mine --wsol_method fsl")), HasSubstr("no boxes or masks"));
  EXPECT_THAT(refusal(train(1, "b", "--dataset Mine --repeats 2")), HasSubstr("no boxes or masks"));
  EXPECT_THAT(refusal(fmt::format("wsol_dist sweep {} --dataset Mine --trials 2", quick)),
              HasSubstr("no boxes or masks"));

  // The classification is that of the predictions.
  run_ok(predict(1, "--checkpoint train_log/a --dataset Mine --output a.json"));
  const auto found = coco("a.json");
  EXPECT_EQ(found["info"]["threshold_from"], "otsu");
  double right = 0;
  for (const auto& box : found["annotations"]) {
    const std::string name = found["images"][box["image_id"].get<int>() - 1]["file_name"];
    if (std::stoi(name) + 1 == box["category_id"]) ++right;
  }
  EXPECT_DOUBLE_EQ(*result_of("a").classification, 100 * right / found["images"].size());
  run_ok(train(1, "p", "--dataset Mine --wsol_method probe --architecture tiny_vit"));
  run_ok(predict(1, "--checkpoint train_log/p --dataset Mine --output a.json"));
  EXPECT_EQ(coco("a.json")["info"]["threshold"], 0.5);

  // Boxes for a few images, whichever split they were in.
  run_ok(
      R"(awk 'BEGIN {print "image,x0,y0,x1,y1"} NR <= 14 {sub("test/", ""); print}' metadata/Drawn/test/localization.txt >few.csv
            wsol_data lists --dataset Mine --boxes few.csv --overwrite)");
  run_ok(
      "wsol_dist evaluate --dataset Mine --split val --checkpoint train_log/a --device cpu --box_v2_metric FALSE "
      "--output later.json");
  const auto later = read_result(folder / "later.json");
  EXPECT_TRUE(measured_localization(later) && later.interval);
  EXPECT_GE(later.images, 6);
  EXPECT_THAT(later.notes, ::testing::Contains(HasSubstr("not a held-out score")));
  run_ok(predict(1, "--checkpoint train_log/a --images dataset/Mine --output a.json"));
  EXPECT_EQ(coco("a.json")["info"]["threshold"], later.quality_threshold);
}

TEST_F(Predict, ARunThatLearntNothingSaysSoWhereverItIsShown) {
  const auto says_both = AllOf(HasSubstr("The best checkpoint is the untrained one"), HasSubstr("Training collapsed"));
  EXPECT_THAT(
      run_ok(train(1, "a", "--wsol_method bas --lr 0.1 --epochs 4 --eval_checkpoint_type best") + " | tail -n 4"),
      says_both);
  EXPECT_THAT(run_ok("wsol_dist report train_log/a --output t.md >/dev/null 2>&1 && cat t.md"), says_both);
  EXPECT_THAT(run_ok("wsol_dist evaluate --dataset Shapes --checkpoint train_log/a --device cpu"),
              HasSubstr("untrained"));
  EXPECT_THAT(run_ok(predict(1, "--checkpoint train_log/a --dataset Shapes --output a.json")), HasSubstr("untrained"));

  generate("Shapes", TruthKind::boxes, 128, 40);
  EXPECT_THAT(run_ok(train(1, "good", "--epochs 3 --lr 0.01 --lr_decay_frequency 4 --resize_size 104 --crop_size 96")),
              AllOf(Not(HasSubstr("untrained")), Not(HasSubstr("collapsed"))));
}

}  // namespace wsol::test
