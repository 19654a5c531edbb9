#include "in_python.hpp"

namespace wsol::test {

TEST_F(InPython, ThreeRanksWithUnevenAndEmptySharesTrainAsOneAndOnlyOnePrints) {
  write_method("self.area, self.noisy =", "print('built', width, label, area)\n        self.area, self.noisy =");
  const std::string flags = "--awkward_width 6 --awkward_label odd --awkward_area 0.5";
  const auto alone = run_ok(train_method(1, "one", flags));
  EXPECT_EQ(occurrences(run_ok(train_method(3, "three", flags)), "built 6 odd 0.5"),
            occurrences(alone, "built 6 odd 0.5"));
  EXPECT_THAT(alone, HasSubstr("built 6 odd 0.5"));
  EXPECT_LT(weight_difference("one", "three"), 1e-4);
}

TEST_F(InPython, CheckTellsWhetherAMethodDependsOnTheRanks) {
  const auto check = std::string("mpirun -np 3 wsol_dist check") + method;
  EXPECT_THAT(run_ok(check), HasSubstr("4 of 4 checks passed"));
  write_method("maps = self.fc(self.drop(features))", "maps = self.fc(features - features.mean(0))");
  const auto [status, output] = run(check);
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, HasSubstr("0 of 4 checks passed"));
}

TEST_F(InPython, ALayerThatIsRunAgainToSaveMemoryDropsTheSameValues) {
  run_ok(train_method(1, "plain"));
  write_method("self.drop(features))", "torch.utils.checkpoint.checkpoint(self.drop, features, use_reentrant=False))");
  write_file(folder / "method.py", "import torch.utils.checkpoint\n" + read_file(folder / "method.py"));
  run_ok(train_method(1, "again"));
  EXPECT_EQ(weight_difference("plain", "again"), 0);
}

TEST_F(InPython, ARunWithRandomDrawsThatIsSignalledResumesExactly) {
  write_method("self.steps = self.steps + 1", R"(self.steps = self.steps + 1
            import os
            if self.steps == 3 and "STOP" in os.environ:
                os.kill(os.getpid(), int(os.environ["STOP"])))");
  run_ok(train_method(2, "whole", "--awkward_noisy"));
  for (const std::string signal : {"2", "10"}) {  // Ctrl-C, and SLURM's warning.
    EXPECT_EQ(run("STOP=" + signal + " " + train_method(2, signal, "--awkward_noisy")).status, 75);
    run_ok(train_method(2, signal, "--awkward_noisy --resume"));
    expect_identical("whole", signal);
  }
}

TEST_F(InPython, NamedTermsAddUpToTheLossAndAreShownWhereverItIs) {
  EXPECT_THAT(run_ok(train_method(3, "run", "--tensorboard")), ::testing::ContainsRegex(R"(loss [0-9.]+ \(area 0\.0)"));
  const auto epoch = history_of("run").at(3);
  ASSERT_EQ(epoch.loss_terms.size(), 2U);
  EXPECT_NEAR(epoch.loss_terms.at("class") + epoch.loss_terms.at("area"), *epoch.loss, 1e-5);
  run_ok("grep -q train/loss/area train_log/run/events.* && wsol_dist report train_log/run");
  EXPECT_THAT(read_file(file_of("run", "report.html")), HasSubstr("Loss: area"));
}

TEST_F(InPython, ScoringVariantsAndSeedsEndAsAlone) {
  write_file(folder / "a.space", "eval_size = grid 64 96\n");
  const auto sweep = fmt::format("OMP_NUM_THREADS=1 wsol_dist sweep {} {} --epochs 2 --awkward_noisy", quick, method);
  EXPECT_THAT(run_ok(sweep + " --space a.space --experiment_name a"), HasSubstr("as 1 bundle"));
  run_ok(train_method(1, "seeds", "--awkward_noisy --eval_size 96 --repeats 2"));
  run_ok(train_method(1, "alone", "--awkward_noisy --eval_size 96 --seed 1"));
  expect_same_training(trial_of("a", 1), "seeds/seeds/0");
  expect_identical("alone", "seeds/seeds/1");
}

TEST_F(InPython, ItsCheckpointLoadsIntoTheModuleUnderItsOwnNames) {
  run_ok(train_method(1, "run", "--awkward_area 0"));
  write_file(folder / "load.py", R"(
import sys, types, torch
from safetensors.torch import load_file
sys.modules["wsol_dist"] = types.SimpleNamespace(Method=torch.nn.Module)
from method import Awkward
module = Awkward(4, **Awkward.settings)
module.load_state_dict(load_file("train_log/run/best_checkpoint.safetensors"))
last = load_file("train_log/run/last_checkpoint.safetensors")
assert not module.load_state_dict(last, strict=False).missing_keys
assert last["steps"].dtype == torch.int64 and last["steps"] == last["stem.1.num_batches_tracked"] == 12
assert last["tied.weight"].equal(last["first.weight"]) and last["stem.1.running_mean"].any()
torch.manual_seed(0)
start = Awkward(4, **Awkward.settings).state_dict()
assert last["frozen.weight"].equal(start["frozen.weight"])
assert not any(last[name].equal(start[name]) for name in ("first.weight", "odd_steps.weight", "fc.weight"))
)");
  run_ok("\"$WSOL_TEST_PYTHON\" -B load.py");
}

TEST_F(InPython, EvaluateAndPredictGiveTheRunsMaps) {
  run_ok(train_method(1, "run"));
  run_ok(
      std::string("mpirun -np 2 wsol_dist evaluate --dataset Shapes --checkpoint train_log/run --output again.json") +
      method);
  EXPECT_EQ(read_result(folder / "again.json").counts, result_of("run").counts);
  run_ok(std::string("wsol_dist predict --checkpoint train_log/run --images dataset/Shapes/test --output boxes.json") +
         method);
  EXPECT_EQ(occurrences(read_file(folder / "boxes.json"), "\"bbox\""), 12);
}

TEST_F(InPython, ASweepDrawsFromItsSpaceAndATableSaysWhereItsConditionsDiffer) {
  const auto sweep =
      fmt::format("wsol_dist sweep {} {} --epochs 1 --trials 3 --repeats 2 --experiment_name search", quick, method);
  run_ok(sweep);
  EXPECT_THAT(read_file(file_of("search", "trials.csv")),
              AllOf(HasSubstr("awkward_area"), Not(HasSubstr("large_feature_map"))));
  EXPECT_NEAR(std::stod(result_of("search").settings.at("awkward_area")), 0.25, 0.05);
  run_ok(train(1, "cam", "--epochs 2"));
  // With no Python at all.
  run_ok(
      "export WSOL_PYTHON=absent; wsol_dist status train_log/search && wsol_dist report train_log/search && "
      "wsol_dist report train_log/search train_log/cam --output table.md");
  EXPECT_THAT(
      read_file(folder / "table.md"),
      AllOf(HasSubstr("±"), HasSubstr("differs from CAM in epochs (1 against 2), search (3 trials against none).")));
  write_method("0.3), nn.ReLU", "0.2), nn.ReLU");
  EXPECT_THAT(refusal(sweep), HasSubstr("method_checksum was"));
}

TEST_F(InPython, CamOnTimmsResnet50HasTheLossesOfTheBuiltInMethod) {
  generate("Few", TruthKind::boxes, 8, 4);
  const std::string flags = "--dataset Few --architecture resnet50 --pretrained FALSE --precision fp32 --lr 1e-5 ";
  run_ok(train(1, "start", flags + "--epochs 0"));
  const auto from_start = flags + "--init_from train_log/start --epochs 3 ";
  run_ok(train(1, "built_in", from_start));
  run_ok(train(1, "timm",
               fmt::format("{} --method_file '{}'", from_start, source_folder() / "bench/training/timm_cam.py")));
  const auto expected = history_of("built_in");
  const auto actual = history_of("timm");
  for (const int line : {1, 3, 5}) EXPECT_NEAR(*actual.at(line).loss, *expected.at(line).loss, 1e-4);
  EXPECT_GT(std::abs(*expected[5].loss - *expected[1].loss), 1e-3);
}

}  // namespace wsol::test
