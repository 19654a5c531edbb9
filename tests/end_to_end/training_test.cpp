#include "workspace.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol::test {

using Training = Workspace;

TEST_F(Training, OneTwoAndThreeRanksGiveTheSameWeightsUpToRounding) {
  for (const int ranks : {1, 2, 3}) run_ok(train(ranks, fmt::format("ranks{}", ranks), "--epochs 1 --lr 0.002"));
  run_ok(train(1, "other_seed", "--epochs 1 --lr 0.002 --seed 1"));
  EXPECT_LT(weight_difference("ranks1", "ranks2"), 1e-3);
  EXPECT_LT(weight_difference("ranks1", "ranks3"), 1e-3);
  EXPECT_GT(weight_difference("ranks1", "other_seed"), 0.1);
}

TEST_F(Training, TheRunFolderRepeatsAndEvaluatesTheRun) {
  const auto output = run_ok(train(2, "a", "--epochs 2 --eval_checkpoint_type best --save_scoremaps TRUE"));
  EXPECT_EQ(occurrences(output, "Epoch 2/2  train"), 1);
  EXPECT_THAT(read_file(file_of("a", "log.log")), AllOf(HasSubstr("Packing"), HasSubstr("MaxBoxAcc@70")));
  const auto history = history_of("a");
  ASSERT_EQ(history.size(), 6U);
  EXPECT_EQ(history.back().epoch, best_validation(history).epoch);
  EXPECT_EQ(history.back().localization, result_of("a").localization);

  fs::remove_all(folder / "dataset");
  fs::remove_all(folder / "metadata");
  run_ok(
      "cd shards && OMP_NUM_THREADS=1 mpirun -np 2 wsol_dist --config ../train_log/a/config.ini --experiment_name b");
  expect_identical("a", "b");
  const std::string checkpoint = "--checkpoint train_log/a/best_checkpoint.safetensors --device cpu";
  for (const auto& source : {checkpoint, std::string("--scoremap_root train_log/a/scoremaps")}) {
    run_ok("OMP_NUM_THREADS=1 mpirun -np 3 wsol_dist evaluate --dataset shapes --output again.json " + source);
    EXPECT_EQ(read_result(folder / "again.json").counts, result_of("a").counts) << source;
  }
  EXPECT_THAT(refusal("wsol_dist evaluate --dataset Shapes --large_feature_map TRUE " + checkpoint),
              HasSubstr("was trained with FALSE"));
}

TEST_F(Training, FewShotLearningHoldsOutAFifthOfValAndLearnsMasks) {
  generate("Masks", TruthKind::masks, 0, 20);
  const auto output = run_ok(
      "mpirun -np 2 wsol_dist --dataset Masks --architecture tiny --wsol_method fsl --epochs 6 "
      "--lr_decay_frequency 6 --batch_size 4 --experiment_name fsl --device cpu");
  EXPECT_THAT(output, HasSubstr("16 train and 4 val images"));
  EXPECT_EQ(result_of("fsl").metric, "PxAP");
  EXPECT_GT(result_of("fsl").localization, 70);
  EXPECT_FALSE(result_of("fsl").classification);
}

TEST_F(Training, ADivergingRunStopsAndKeepsAGoodCheckpoint) {
  const auto [status, output] = run(train(2, "a", "--lr 1e12 --epochs 5"));
  EXPECT_EQ(status, 1);
  EXPECT_EQ(occurrences(output, "error: training diverged"), 1) << output;
  EXPECT_THAT(read_file(file_of("a", "log.log")), HasSubstr("diverged"));
  run_ok("wsol_dist evaluate --dataset Shapes --checkpoint train_log/a/last_checkpoint.safetensors");
}

TEST_F(Training, BadInputGivesOneMessageAndBlocksNoRetry) {
  EXPECT_THAT(refusal(train(3, "a", "--epoch 1")), HasSubstr("did you mean --epochs?"));
  EXPECT_THAT(refusal(train(2, "a", "--pretrained_path ./absent.safetensors")), HasSubstr("absent.safetensors"));
  EXPECT_THAT(refusal("CUDA_VISIBLE_DEVICES= mpirun -np 2 wsol_dist --dataset Shapes --device cuda"), HasSubstr("GPU"));
  EXPECT_THAT(refusal("wsol_dist evaluate --dataset Shapes --pretrained TRUE"), HasSubstr("would be random"));
  run_ok(train(1, "a", "--epochs 0"));

  fs::remove_all(folder / "shards");
  const auto ids = read_file(folder / "metadata/Shapes/train/image_ids.txt");
  const auto id = ids.substr(0, ids.find('\n'));
  write_file(folder / "dataset/Shapes" / id, "<html>");
  EXPECT_THAT(refusal(train(3, "a", "--override_cache")), HasSubstr(id));
  EXPECT_TRUE(fs::exists(file_of("a", "result.json"))) << "a run that cannot start overrides nothing";
}

TEST_F(Training, OverridingDeletesOnlyWhatARunWrote) {
  run_ok(train(1, "a", "--epochs 1"));
  write_file(file_of("a", "notes.txt"), "mine");
  EXPECT_THAT(refusal(train(1, "a")), HasSubstr("--override_cache"));
  run_ok(train(1, "a", "--epochs 0 --override_cache"));
  EXPECT_EQ(history_of("a").size(), 2U);
  EXPECT_FALSE(fs::exists(file_of("a", "previous_checkpoint.safetensors")));
  EXPECT_EQ(read_file(file_of("a", "notes.txt")), "mine");

  write_file(file_of("thesis", "log.log"), "mine");
  EXPECT_THAT(refusal(train(1, "thesis", "--override_cache")), HasSubstr("not a run folder"));
  EXPECT_EQ(read_file(file_of("thesis", "log.log")), "mine");
}

TEST_F(Training, AModelsMapsTakeEitherNormalisation) {
  run_ok(train(1, "a", "--epochs 1"));
  run_ok(
      "wsol_dist evaluate --dataset Shapes --checkpoint train_log/a/last_checkpoint.safetensors --normalize max "
      "--output max.json");
  EXPECT_NE(read_result(folder / "max.json").counts, result_of("a").counts);
  EXPECT_EQ(read_result(folder / "max.json").source.at("normalize"), "max");
}

TEST_F(Training, ATerminalGetsABarAndBindingAWarning) {
  const auto command =
      "mpirun -np 2 wsol_dist --dataset Shapes --architecture tiny --device cpu --epochs 1 --batch_size 4 "
      "--resize_size 1024 --crop_size 1024 --experiment_name a";
  EXPECT_THAT(run_ok(fmt::format("script -qec '{}' /dev/null", command)),
              ::testing::ContainsRegex("\\[=* *\\] .* images/s"));
  EXPECT_THAT(read_file(file_of("a", "log.log")), Not(HasSubstr("\r")));
  const auto output = run_ok("first=$(taskset -cp $$ | grep -Eo ': [0-9]+' | tr -d ': '); OMP_NUM_THREADS= nproc; " +
                             fmt::format("taskset -c $first wsol_dist {} --epochs 1; true", quick));
  EXPECT_THAT(output, Not(HasSubstr("\r")));
  EXPECT_EQ(occurrences(output, "starves the loader"), std::stoi(output) > 1 ? 1 : 0);
}

TEST_F(Training, ACheckpointOfALaterFormatIsRefusedByName) {
  write_safetensors(folder / "new.safetensors", {.metadata = {{"format_version", "99"}}});
  EXPECT_THAT(refusal("wsol_dist evaluate --dataset Shapes --checkpoint new.safetensors"),
              HasSubstr("format version 99"));
}

TEST_F(Training, TheReferencesCommandIsUnderstood) {
  const auto output = refusal(
      "wsol_dist --dataset_name OpenImages --architecture vgg16 --wsol_method cam --experiment_name "
      "OpenImages_vgg16_CAM "
      "--pretrained TRUE --num_val_sample_per_class 5 --large_feature_map FALSE --batch_size 32 --epochs 10 "
      "--lr 0.00227913316 --lr_decay_frequency 3 --weight_decay 5.00E-04 --override_cache FALSE --workers 4 "
      "--box_v2_metric True --iou_threshold_list 30 50 70 --eval_checkpoint_type last");
  EXPECT_THAT(output, HasSubstr("metadata/OpenImages/train")) << "only the data should be missing";
}

}  // namespace wsol::test
