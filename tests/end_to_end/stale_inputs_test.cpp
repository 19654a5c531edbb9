// What a run keeps is compared with today's inputs before it is used, and is never overwritten unasked.
#include "workspace.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol::test {

using KeptRuns = Workspace;

TEST_F(KeptRuns, AFinishedRunStandsOnlyForTheDataThatItScored) {
  const auto command = train(1, "a", "--epochs 1 --resume");
  run_ok(command);
  const auto result = read_file(file_of("a", "result.json"));
  run_ok("mv dataset moved");
  EXPECT_THAT(run_ok(command + " --data_root moved --storage resized"), HasSubstr("is finished"));
  run_ok("mv moved dataset");

  replace_an_image("test");
  EXPECT_THAT(refusal(train(2, "a", "--epochs 1 --resume")), HasSubstr("the test images have changed"));
  unlist_an_image("test");
  EXPECT_THAT(refusal(command), HasSubstr("the test lists"));
  EXPECT_EQ(read_file(file_of("a", "result.json")), result);

  fs::remove(file_of("a", "result.json"));  // As the message advises.
  run_ok(command);
  EXPECT_EQ(result_of("a").images, 11);
  replace_an_image("val");
  EXPECT_THAT(refusal(command), HasSubstr("the val images have changed"));
}

TEST_F(KeptRuns, OtherStartingWeightsUnderTheSameNameAreRefused) {
  const auto save_trunk_of = [&](int seed) {
    run_ok(train(1, "source", fmt::format("--epochs 0 --override_cache --seed {}", seed)));
    auto weights = read_safetensors(file_of("source", "best_checkpoint.safetensors"), {});
    weights.metadata.clear();
    write_safetensors(folder / "weights.safetensors", weights);
  };
  const auto command = train(1, "a", "--epochs 0 --resume --pretrained_path weights.safetensors");
  save_trunk_of(1);
  run_ok(command);
  fs::rename(folder / "weights.safetensors", folder / "moved.safetensors");
  EXPECT_THAT(run_ok(command), HasSubstr("is finished"));
  EXPECT_THAT(run_ok(command + " --pretrained_path moved.safetensors"), HasSubstr("is finished"));
  save_trunk_of(2);
  EXPECT_THAT(refusal(command), HasSubstr("the weights that training starts from have changed"));
}

TEST_F(KeptRuns, ACheckpointKnowsItsClasses) {
  const auto name_classes = [&](const std::string& names) {
    write_file(folder / "metadata/Shapes/class_names.txt", names);
  };
  const auto* evaluate =
      "wsol_dist evaluate --dataset Shapes --device cpu --checkpoint train_log/a/last_checkpoint.safetensors";
  name_classes("ant\nbee\ncat\nd\xF6g\n");  // The last is not UTF-8.
  run_ok(train(1, "a", "--epochs 0"));
  EXPECT_THAT(run_ok(evaluate), Not(HasSubstr("warning")));
  name_classes("ant\ncat\nd\xF6g\nwasp\n");
  EXPECT_THAT(refusal(fmt::format("mpirun -np 2 {}", evaluate)),
              AllOf(HasSubstr("label 1 is \"bee\" in train_log/a/"), HasSubstr("but \"cat\" in Shapes")));

  // With the same lists, new names are only names.
  fs::remove(file_of("a", "result.json"));
  run_ok(train(1, "a", "--epochs 0 --resume"));
}

TEST_F(KeptRuns, WhateverIsLeftAfterTidyingIsNotOverwritten) {
  run_ok(train(1, "whole", "--epochs 0 --save_scoremaps TRUE"));
  for (const std::string kept :
       {"best_checkpoint.safetensors", "metrics.jsonl", "val_result.json", "result.images.csv", "scoremaps"}) {
    run_ok(fmt::format("rm -rf train_log/a && mkdir train_log/a && cp -r train_log/whole/{{config.ini,{}}} train_log/a",
                       kept));
    for (const auto* flags : {"--epochs 0", "--epochs 0 --resume"}) {
      EXPECT_THAT(refusal(train(1, "a", flags)), HasSubstr(kept));
    }
    run_ok(fmt::format("diff -r train_log/{{whole,a}}/{}", kept));
  }
  run_ok(train(1, "a", "--epochs 0 --override_cache"));
  EXPECT_FALSE(fs::exists(file_of("a", "scoremaps")));
}

TEST_F(KeptRuns, TheBestCheckpointThatIsTestedIsTheRunsOwn) {
  // No box has an IoU of 100, so the best epoch is the first, whose checkpoint a resume cannot write again.
  const std::string flags = "--epochs 1 --eval_checkpoint_type best --iou_threshold_list 100 --resume";
  run_ok(train(1, "other", "--epochs 0 --seed 1"));
  run_ok(train(1, "a", flags));
  ASSERT_EQ(best_validation(history_of("a")).epoch, 0);
  run_ok("rm train_log/a/result.json && cp train_log/other/best_checkpoint.safetensors train_log/a");
  EXPECT_THAT(refusal(train(2, "a", flags)), HasSubstr("is not of this run"));
}

TEST_F(KeptRuns, AKillAfterTheLastCheckpointLosesNeitherTheBestNorTheMetrics) {
  const std::string flags = "--epochs 0 --eval_checkpoint_type best --resume";
  run_ok(train(1, "whole", flags));
  run_ok("mkdir train_log/cut && cp train_log/whole/{config.ini,last_checkpoint.safetensors} train_log/cut");
  run_ok(train(1, "cut", flags));
  expect_identical("whole", "cut");
}

}  // namespace wsol::test
