// No image that a model has seen is scored as test, and a score says what it is of.
#include "workspace.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol::test {

class Origins : public Workspace {
 protected:
  static std::string evaluate(const std::string& flags) {
    return "OMP_NUM_THREADS=1 wsol_dist evaluate --dataset Shapes --device cpu --bootstrap_resamples 0 --output "
           "r.json " +
           flags;
  }
  static std::string predict(const std::string& flags) {
    return "OMP_NUM_THREADS=1 wsol_dist predict --device cpu --threshold 0.5 --output p.json " + flags;
  }
  Result evaluated(const std::string& flags) const {
    run_ok(evaluate(flags));
    return read_result(folder / "r.json");
  }
  /// Makes the first test image a copy of the first image of another split.
  void copy_into_test(const std::string& split) const {
    run_ok(fmt::format(R"(cp dataset/Shapes/{0}/0/00000.jpg dataset/Shapes/test/0/ && cd metadata/Shapes
      sed -i "1s|.*|$(head -n 1 {0}/image_sizes.txt | sed s/{0}/test/)|" test/image_sizes.txt
      sed -i "1s|.*|$(head -n 1 {0}/localization.txt | sed s/{0}/test/)|" test/localization.txt)",
                       split));
  }
  void edit_checkpoint(const std::string& run, const std::function<void(Safetensors&)>& edit) const {
    auto file = read_safetensors(file_of(run, "last_checkpoint.safetensors"), {});
    file.metadata.erase("wsol_checksum");
    edit(file);
    write_safetensors(file_of(run, "last_checkpoint.safetensors"), file);
  }
};

TEST_F(Origins, ACopyOfATrainOrValImageIsNeverTested) {
  run_ok(train(1, "a", "--epochs 0"));
  for (const auto& [split, verb] : {std::pair{"train", "trained on"}, {"val", "chosen on"}}) {
    copy_into_test(split);
    const auto names_it = AllOf(HasSubstr("1 of the 12"), HasSubstr(verb), HasSubstr("test/0/00000.jpg"));
    EXPECT_THAT(refusal(evaluate("--checkpoint train_log/a")), names_it);
    EXPECT_THAT(refusal(train(2, "b")), names_it);
  }
  EXPECT_THAT(refusal(fmt::format("wsol_dist sweep {} --experiment_name c", quick)), HasSubstr("chosen on"));
  EXPECT_FALSE(fs::exists(file_of("b", "metrics.jsonl")) || fs::exists(folder / "train_log/c") ||
               fs::exists(folder / "r.json"));

  run_ok(predict("--checkpoint train_log/a --dataset Shapes --use_true_class --save_scoremaps maps"));
  EXPECT_THAT(refusal(evaluate("--scoremap_root maps")), HasSubstr("was chosen on that image"));
}

TEST_F(Origins, ImagesThatMovedToTestAreKnownToTheRunAndToItsHeirs) {
  run_ok(train(1, "a", "--epochs 0"));
  run_ok("cd metadata/Shapes; for list in $(ls test); do tail -n 1 train/$list >>test/$list; done");
  unlist_an_image("train");
  run_ok(train(1, "fresh", "--epochs 0"));
  EXPECT_THAT(refusal(evaluate("--checkpoint train_log/a")), HasSubstr("1 of the 13"));
  for (const std::string start : {"--init_from", "--pretrained_path"}) {
    EXPECT_THAT(refusal(train(2, "heir", start + " train_log/a/best_checkpoint.safetensors")),
                HasSubstr("1 of the 13"));
  }

  edit_checkpoint("a", [](Safetensors& file) { file.metadata.erase("trained_on_images"); });
  EXPECT_THAT(refusal(evaluate("--checkpoint train_log/a")), HasSubstr("does not record its images"));
  EXPECT_THAT(refusal(train(2, "heir", "--init_from train_log/a")), HasSubstr("does not record its images"));
  run_ok("rm -r dataset/Shapes/train/1 shards/Shapes/train");
  EXPECT_THAT(refusal(evaluate("--checkpoint train_log/a")), HasSubstr("does not record its images"));
}

TEST_F(Origins, LabelsWithoutNamesMustStayAsTheyWere) {
  // Ids in one folder give the classes no names.
  run_ok(R"(for split in train val test; do mv dataset/Shapes/$split/*/*.* dataset/Shapes/$split; done
    sed -i -E 's|/[0-9]/|/|' metadata/Shapes/*/*.txt; rm -f metadata/Shapes/class_names.txt)");
  run_ok(train(1, "a", "--epochs 0"));
  EXPECT_EQ(evaluated("--checkpoint train_log/a").counts, result_of("a").counts);
  run_ok("sed -i 's/,0$/,x/; s/,1$/,0/; s/,x$/,1/' metadata/Shapes/*/class_labels.txt");
  EXPECT_THAT(refusal(evaluate("--checkpoint train_log/a")), HasSubstr("may now mean other classes"));
}

TEST_F(Origins, ThresholdsAreThoseOfVal) {
  run_ok(train(1, "a", "--epochs 1"));
  const auto given = evaluated("--checkpoint train_log/a --thresholds_from train_log/a").at_thresholds.at(0);
  EXPECT_EQ(given.origin, "val");
  EXPECT_EQ(given.localization, result_of("a").at_thresholds.at(0).localization);
  EXPECT_THAT(refusal(evaluate("--checkpoint train_log/a --thresholds_from train_log/a/result.json")),
              HasSubstr("name a result of val"));
}

TEST_F(Origins, ARunThatTrainedOnValIsScoredOnWhatItHeldOut) {
  run_ok(train(1, "a", "--epochs 1 --wsol_method fsl"));
  const auto on_val = evaluated("--checkpoint train_log/a --split val");
  EXPECT_EQ(on_val.images, 3);
  EXPECT_EQ(on_val.counts, read_result(file_of("a", "val_result.json")).counts);
  run_ok(evaluate("--checkpoint train_log/a --thresholds_from train_log/a"));
}

TEST_F(Origins, AnUnfinishedRunIsNamedAsSuch) {
  run(train(1, "a", "--epochs 500 --lr 1e12"));  // It ends in its first epoch.
  EXPECT_THAT(refusal(evaluate("--checkpoint train_log/a")), HasSubstr("unfinished, at epoch 0 of 500"));
  run_ok(evaluate("--checkpoint train_log/a/best_checkpoint.safetensors"));
  EXPECT_THAT(run_ok("wsol_dist report r.json --output t.csv && cat t.csv"),
              HasSubstr(",CAM at best up to epoch 0 of 500,"));
  run_ok(evaluate("--checkpoint train_log/a/last_checkpoint.safetensors --save_scoremaps maps.h5"));
  EXPECT_THAT(evaluated("--scoremap_root maps.h5").notes, ElementsAre(HasSubstr("epoch 0 of 500")));

  // No box has an IoU of 100, so the best epoch is the first.
  run_ok(train(1, "b", "--epochs 1 --iou_threshold_list 100") + " && cp train_log/b/best_checkpoint.safetensors kept");
  EXPECT_EQ(evaluated("--checkpoint kept").provenance.stage->name(), "best");
}

TEST_F(Origins, OnlyOneModelsMapsOfTrueClassesAreScored) {
  run_ok(train(1, "a", "--epochs 1"));
  const std::string saving = "--checkpoint train_log/a --save_scoremaps maps ";
  run_ok(predict(saving + "--dataset Shapes"));
  EXPECT_THAT(refusal(evaluate("--scoremap_root maps")), HasSubstr("predicted class"));
  run_ok(predict(saving + "--dataset Shapes --use_true_class"));
  EXPECT_EQ(evaluated("--scoremap_root maps").counts, result_of("a").counts);
  run_ok(predict(saving + "--images dataset/Shapes"));
  EXPECT_THAT(refusal(evaluate("--scoremap_root maps")), HasSubstr("predicted class"));

  // A folder in a map's place stops the saving part of the way, as a kill would.
  run_ok(predict(saving + "--dataset Shapes --use_true_class") +
         " && mv maps/test/3/00011.jpg.npy kept && mkdir maps/test/3/00011.jpg.npy");
  EXPECT_EQ(run(predict(saving + "--dataset Shapes --use_true_class")).status, 1);
  run_ok("rmdir maps/test/3/00011.jpg.npy && mv kept maps/test/3/00011.jpg.npy");
  EXPECT_THAT(refusal(evaluate("--scoremap_root maps")), HasSubstr("did not finish"));

  const FolderLock another_job(folder / "maps");
  EXPECT_THAT(refusal(evaluate(saving)), HasSubstr("another job is writing"));
}

TEST_F(Origins, AModelWhoseMapsAreNotFiniteIsRefused) {
  run_ok(train(1, "a", "--epochs 0"));
  std::string bytes;
  edit_checkpoint("a", [&](Safetensors& file) {
    const auto variance =
        std::ranges::find_if(file.tensors, [](const auto& tensor) { return tensor.first.ends_with("running_var"); });
    const std::vector negative(variance->second.bytes.size() / sizeof(float), -1.0F);
    bytes.assign(reinterpret_cast<const char*>(negative.data()), variance->second.bytes.size());
    variance->second.bytes = bytes;
  });
  EXPECT_THAT(refusal(evaluate("--checkpoint train_log/a")), HasSubstr("have a NaN"));
  EXPECT_THAT(refusal(predict("--checkpoint train_log/a --dataset Shapes")), HasSubstr("have a NaN"));
  EXPECT_FALSE(fs::exists(folder / "r.json") || fs::exists(folder / "p.json"));
}

TEST_F(Origins, SeedsAreAveragedWhateverThePathsAndOtherMethodsFlags) {
  run_ok(train(1, "start", "--epochs 0") + " && cp train_log/start/last_checkpoint.safetensors copy");
  run_ok(train(1, "a0", "--epochs 0 --seed 0 --init_from train_log/start --adl_drop_rate 0.1"));
  run_ok(train(1, "a1", "--epochs 0 --seed 1 --init_from copy --adl_drop_rate 0.2"));
  run_ok(train(1, "a2", "--epochs 0 --seed 2"));
  EXPECT_THAT(read_file(file_of("a0", "config.ini")), Not(HasSubstr("adl_")));
  EXPECT_THAT(run_ok("wsol_dist compare train_log/a?/"), HasSubstr("2 of A and 1 of B"));
}

TEST_F(Origins, AReportUsesTheRunsMaskRuleAndLeavesTheShardsAlone) {
  generate("Masks", TruthKind::masks, 8, 4);
  run_ok(train(1, "a", "--dataset Masks --epochs 0 --mask_foreground 255 --mask_ignore 7"));
  const auto before = snapshot("shards");
  EXPECT_THAT(run_ok("wsol_dist report train_log/a --save_overlays seen --examples 1"), HasSubstr("Saved 3 overlays"));
  EXPECT_EQ(snapshot("shards"), before);
  EXPECT_EQ(evaluated("--dataset Masks --checkpoint train_log/a").counts, result_of("a").counts);
}

}  // namespace wsol::test
