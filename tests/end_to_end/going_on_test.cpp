// Starting from a trained model, and making a finished run longer.
#include "workspace.hpp"
#include "wsol/shards/shapes.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol::test {

class GoingOn : public Workspace {
 protected:
  /// The tensors of the run `name` that the run `source` does not have, under any name.
  std::vector<std::string> new_tensors(const std::string& name, const std::string& source) const {
    const auto before = read_safetensors(file_of(source, "last_checkpoint.safetensors"), {});
    const auto after = read_safetensors(file_of(name, "best_checkpoint.safetensors"), {});
    std::vector<std::string> names;
    for (const auto& [key, tensor] : after.tensors) {
      const auto is_same = [&](const auto& other) {
        return !other.first.starts_with(momentum_prefix) && other.second.bytes == tensor.bytes;
      };
      if (std::ranges::none_of(before.tensors, is_same)) names.push_back(key);
    }
    return names;
  }
};

TEST_F(GoingOn, InitFromKeepsTheHeadAndTakesTheNetwork) {
  run_ok(train(1, "a", "--epochs 1 --wsol_method acol --large_feature_map TRUE"));
  const auto* command =
      "OMP_NUM_THREADS=1 mpirun -np 2 wsol_dist --dataset Shapes --crop_size 64 --device cpu --epochs 0 --seed 1 "
      "--init_from train_log/a/ --experiment_name b --resume";
  EXPECT_THAT(run_ok(command), HasSubstr("head included"));
  EXPECT_THAT(new_tensors("b", "a"), ElementsAre());
  EXPECT_EQ(result_of("b").counts, result_of("a").counts);
  EXPECT_THAT(run_ok(command), HasSubstr("is finished"));

  EXPECT_THAT(refusal(train(1, "c", "--init_from train_log/a --architecture vgg16")), HasSubstr("holds tiny"));
  EXPECT_THAT(refusal(train(2, "c", "--init_from train_log")), HasSubstr("not a run folder with a checkpoint"));
  EXPECT_THAT(refusal(train(2, "c", "--init_from absent")), HasSubstr("absent"));
  EXPECT_THAT(refusal(train(1, "a", "--init_from train_log/b/../a --override_cache")), HasSubstr("this run's own"));
  run_ok(train(1, "a", "--epochs 0 --wsol_method acol --large_feature_map TRUE --override_cache"));
  EXPECT_THAT(refusal(command), HasSubstr("the weights that training starts from have changed"));
}

TEST_F(GoingOn, OtherClassesOrAnotherMethodKeepTheTrunkAndSaySo) {
  write_file(folder / "metadata/Shapes/class_names.txt", "ant\nbee\ncat\ndog\n");
  run_ok(train(1, "a", "--epochs 1"));
  const std::string flags = "--epochs 0 --seed 1 --init_from train_log/a/last_checkpoint.safetensors ";
  EXPECT_THAT(run_ok(train(1, "adl", flags + "--wsol_method adl")), HasSubstr("head included"));
  EXPECT_THAT(new_tensors("adl", "a"), ElementsAre());
  EXPECT_THAT(run_ok(train(1, "acol", flags + "--wsol_method acol")), HasSubstr("which are new"));
  EXPECT_THAT(new_tensors("acol", "a"), AllOf(Not(ElementsAre()), ::testing::Each(Not(HasSubstr("block")))));

  write_file(folder / "metadata/Shapes/class_names.txt", "ant\nbee\ncow\ndog\n");
  EXPECT_THAT(run_ok(train(1, "renamed", flags)), AllOf(HasSubstr("only the trunk"), HasSubstr("\"cow\"")));
  generate_shapes({.data_root = folder / "dataset", .metadata_root = folder / "metadata"},
                  {"Three", TruthKind::boxes, 6, 3, 3, 3, 64});
  EXPECT_THAT(run_ok(train(2, "three", flags + "--dataset Three")), HasSubstr("only the trunk"));
  for (const auto* name : {"renamed", "three"})
    EXPECT_THAT(new_tensors(name, "a"), ElementsAre("fc.bias", "fc.weight"));

  EXPECT_THAT(run_ok(train(1, "trunk", "--epochs 0 --pretrained_path train_log/a/last_checkpoint.safetensors")),
              HasSubstr("--init_from keeps"));
  EXPECT_THAT(new_tensors("trunk", "a"), ElementsAre("fc.bias", "fc.weight"));
}

TEST_F(GoingOn, AnExtendedRunEqualsOneThatWasThatLongFromTheStart) {
  const std::string flags =
      "--resume --eval_checkpoint_type best --save_scoremaps TRUE --warmup_epochs 1.5 --lr_decay_frequency 2 --epochs ";
  run_ok(train(2, "whole", flags + "3"));
  run_ok(train(2, "cut", flags + "1"));
  const auto earlier = result_of("cut");
  EXPECT_THAT(run_ok(train(2, "cut", flags + "3")), HasSubstr("after_epoch_1"));
  expect_identical("whole", "cut");
  EXPECT_THAT(run_ok(train(1, "cut", flags + "3")), HasSubstr("is finished"));

  const auto kept = result_of("cut/after_epoch_1");
  EXPECT_EQ(kept.counts, earlier.counts);
  EXPECT_EQ(kept.outcomes.size(), 12U);
  for (const auto& source : {"--device cpu --checkpoint " + kept.source.at("checkpoint"),
                             std::string("--scoremap_root train_log/cut/after_epoch_1/scoremaps")}) {
    run_ok("OMP_NUM_THREADS=1 wsol_dist evaluate --dataset Shapes --output again.json " + source);
    EXPECT_EQ(read_result(folder / "again.json").counts, earlier.counts) << source;
    run_ok("rm again.*");
  }

  run_ok(train(1, "cut", "--epochs 0 --override_cache"));
  EXPECT_FALSE(fs::exists(file_of("cut", "after_epoch_1")));
}

TEST_F(GoingOn, ARunResumesAfterItsSourceWasDeleted) {
  run_ok(train(1, "a", "--epochs 0 --wsol_method acol"));
  const std::string command =
      "wsol_dist --dataset Shapes --crop_size 64 --device cpu --init_from train_log/a --resume --epochs ";
  run_ok(command + "0 && " + command + "0 --experiment_name named && rm -r train_log/a");
  for (const auto* name : {"", " --experiment_name named"})
    EXPECT_THAT(run_ok(command + "1" + name), HasSubstr("Resuming"));
}

TEST_F(GoingOn, ARunNeverReplacesTheWeightsThatItStartsFrom) {
  run_ok(train(1, "a", "--epochs 0") + " && " + train(1, "a", "--epochs 1 --resume"));
  run_ok("ln -s train_log/a/last_checkpoint.safetensors link.safetensors");
  const auto before = snapshot("train_log");
  for (const std::string start : {"--init_from link.safetensors", "--pretrained_path link.safetensors",
                                  "--init_from train_log/a/after_epoch_0"}) {
    EXPECT_THAT(refusal(train(1, "a", "--override_cache " + start)), HasSubstr("this run's own"));
  }
  EXPECT_EQ(snapshot("train_log"), before);
}

TEST_F(GoingOn, TorchrunIsRefused) {
  EXPECT_THAT(refusal("WORLD_SIZE=4 RANK=1 LOCAL_RANK=1 " + train(1, "a")),
              AllOf(HasSubstr("4 tasks"), HasSubstr("torchrun")));
  EXPECT_FALSE(fs::exists(folder / "train_log"));
  run_ok("WORLD_SIZE=4 wsol_dist --version && WORLD_SIZE=1 RANK=0 wsol_dist --version");
  run_ok("WORLD_SIZE=2 RANK=0 mpirun -np 2 wsol_dist --version");
}

}  // namespace wsol::test
