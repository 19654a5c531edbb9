// The programs, from their command lines, on the simulated GPU.
#include <nlohmann/json.hpp>

#include "simulated_workspace.hpp"
#include "wsol/check/samples.hpp"
#include "wsol/inference/extractors.hpp"

namespace wsol::test {

// Between them, the two backbones take every method, extractor and precision.
TEST_F(Simulated, CheckPassesAndCanFail) {
  const auto check = on_gpu("mpirun -np 2 wsol_dist check --speeds FALSE");
  EXPECT_THAT(
      run_ok(check + " --architecture tiny --output check.json"),
      AllOf(HasSubstr("passed on cuda"), HasSubstr("tiny extractors"), HasSubstr("tf32"), Not(HasSubstr("images/s"))));
  EXPECT_EQ(nlohmann::json::parse(read_file(folder / "check.json"))["versions"]["gpu"], "simulated");
  const auto alone = on_gpu("wsol_dist check --speeds FALSE");
  EXPECT_THAT(run_ok(alone + " --architecture tiny_vit"), HasSubstr("tiny_vit extractors"));
  EXPECT_EQ(run(alone + " --architecture tiny --wsol_method cam --plant_fault").status, 1);
}

TEST_F(Simulated, EveryMethodOnOneRankEqualsTheCpuToTheBit) {
  for (const auto& method : methods()) {
    SCOPED_TRACE(method.name);
    const auto flags = fmt::format("--wsol_method {} --architecture {} --epochs 1 --precision fp32", method.name,
                                   tiny_backbone_for(method.name));
    run_ok(train(1, method.name + "_cpu", flags));
    run_ok(on_gpu(train(1, method.name, flags)));
    expect_identical(method.name + "_cpu", method.name);
  }
}

TEST_F(Simulated, AutoTakesItAndTheResultNamesIt) {
  EXPECT_THAT(run_ok(on_gpu(train(1, "run", "--epochs 1 --precision auto")) + " --device auto"),
              HasSubstr("bf16 on cuda"));
  EXPECT_EQ(nlohmann::json::parse(read_file(file_of("run", "result.json")))["versions"]["gpu"], "simulated");
}

// Shares are 3, 3 and 2, and the last batch of one image leaves two ranks with nothing.
TEST_F(Simulated, UnevenAndEmptySharesResumeExactlyAndAgreeWithOneCpu) {
  const std::string flags = "--wsol_method cutmix --precision fp32 --lr 0.001 --epochs ";
  run_ok(on_gpu(train(3, "whole", flags + "2")));
  run_ok(on_gpu(train(3, "resumed", flags + "1")));
  run_ok(on_gpu(train(3, "resumed", flags + "2 --resume")));
  expect_identical("whole", "resumed");
  run_ok(train(1, "cpu", flags + "2"));
  EXPECT_LT(weight_difference("whole", "cpu"), 1e-3);
}

TEST_F(Simulated, EveryExtractorScoresAsOnTheCpu) {
  for (const std::string backbone : {"tiny", "tiny_vit"})
    run_ok(train(1, backbone, "--epochs 1 --architecture " + backbone));
  for (const auto& extractor : extractors()) {
    SCOPED_TRACE(extractor.name);
    const auto evaluate =
        fmt::format("wsol_dist evaluate --dataset Shapes --checkpoint train_log/{} --extractor {} --output ",
                    find_architecture("tiny").has(extractor.needs) ? "tiny" : "tiny_vit", extractor.name);
    run_ok(evaluate + extractor.name + "_cpu.json --device cpu");
    run_ok(on_gpu(evaluate + extractor.name + ".json"));
    EXPECT_EQ(read_result(folder / (extractor.name + ".json")).localization,
              read_result(folder / (extractor.name + "_cpu.json")).localization);
  }
}

TEST_F(Simulated, AMethodInPythonEqualsTheCpuToTheBitAndOnThreeRanks) {
  if (std::getenv("WSOL_TEST_PYTHON") == nullptr) GTEST_SKIP() << "WSOL_TEST_PYTHON names no Python with PyTorch";
  ::setenv("WSOL_PYTHON", std::getenv("WSOL_TEST_PYTHON"), 1);
  const auto flags = fmt::format("--method_file '{}' --epochs 1 ", source_folder() / "tests/method_file/awkward.py");
  run_ok(train(1, "cpu", flags));
  run_ok(on_gpu(train(1, "one", flags)));
  expect_identical("cpu", "one");
  run_ok(on_gpu(train(3, "three", flags + "--precision bf16")));
  const double loss = *history_of("three")[1].loss;
  EXPECT_NEAR(loss, *history_of("cpu")[1].loss, 0.02);
  EXPECT_NE(loss, *history_of("cpu")[1].loss);
}

TEST_F(Simulated, TheProbeAndRefinementGiveTheCpusMaps) {
  run_ok(train(1, "run", "--wsol_method probe --architecture tiny_vit"));
  const std::string predict = "mpirun -np 2 wsol_dist predict --images dataset/Shapes --instances all ";
  for (const auto& command :
       {predict + "--checkpoint train_log/run --refine tiny_vit", predict + "--architecture tiny_vit",
        std::string("wsol_dist evaluate --dataset Shapes --baseline center --refine tiny_vit")}) {
    run_ok("rm -rf cpu* gpu* && " + command + " --output cpu.json --save_scoremaps cpu --device cpu");
    run_ok(on_gpu(command + " --output gpu.json --save_scoremaps gpu"));
    EXPECT_EQ(run_ok("diff -r -x '.*' cpu gpu && find gpu -name '00000.jpg.npy' | grep -c test/"), "1\n") << command;
  }
}

TEST_F(Simulated, SeveralClassesAnImageGiveTheCpusWeightsAndScores) {
  give_second_classes();
  for (const std::string method : {"cutmix", "probe"}) {
    const auto flags = fmt::format("--wsol_method {} --architecture {} --epochs 1", method, tiny_backbone_for(method));
    run_ok(train(1, method + "_cpu", flags));
    run_ok(on_gpu(train(1, method, flags)));
    expect_identical(method + "_cpu", method);
    EXPECT_GT(result_of(method).pairs, result_of(method).images);
  }
  run_ok(on_gpu(train(3, "three", "--wsol_method cutmix --epochs 1")));
  EXPECT_LT(weight_difference("three", "cutmix_cpu"), 1e-3);
}

TEST_F(Simulated, PredictsTheCpusBoxes) {
  run_ok(train(1, "run", "--epochs 1"));
  const std::string predict =
      "mpirun -np 2 wsol_dist predict --checkpoint train_log/run --images dataset/Shapes/test --output ";
  run_ok(predict + "cpu.json --device cpu");
  run_ok(on_gpu(predict + "gpu.json"));
  const auto boxes = [&](const char* name) { return nlohmann::json::parse(read_file(folder / name))["annotations"]; };
  EXPECT_EQ(boxes("gpu.json").size(), 12);
  EXPECT_EQ(boxes("gpu.json"), boxes("cpu.json"));
}

}  // namespace wsol::test
