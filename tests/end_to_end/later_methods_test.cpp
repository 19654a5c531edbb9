#include "workspace.hpp"

namespace wsol::test {

class LaterMethods : public Workspace {
 protected:
  static std::string command(const std::string& verb, const std::string& flags) {
    return fmt::format(
        "OMP_NUM_THREADS=1 mpirun -np 2 wsol_dist {} --dataset Shapes --batch_size 8 --resize_size 72 --crop_size 64 "
        "--eval_size 96 --device cpu --workers 1 --bootstrap_resamples 0 {}",
        verb, flags);
  }
};

TEST_F(LaterMethods, AdamWAndStochasticDepthResumeBitIdentically) {
  const std::string flags = "--architecture tiny_vit --wsol_method sat --resume --experiment_name ";
  run_ok(command("train", flags + "whole --epochs 2"));
  run_ok(command("train", flags + "cut --epochs 1"));
  EXPECT_THAT(run_ok(command("train", flags + "cut --epochs 2")), HasSubstr("Resuming"));
  EXPECT_EQ(weight_difference("whole", "cut"), 0);
  EXPECT_EQ(result_of("whole").counts, result_of("cut").counts);
}

TEST_F(LaterMethods, AResultNamesItsExtractorAndACheckpointTakesAnother) {
  run_ok(command("train",
                 "--architecture tiny_vit --wsol_method tscam --precision bf16 --epochs 1 --extractor layercam "
                 "--experiment_name a"));
  const auto trained = result_of("a");
  EXPECT_EQ(trained.source.at("extractor"), "layercam");
  EXPECT_EQ(trained.source.at("extractor_layer"), "blocks.3.norm1");
  EXPECT_EQ(trained.source.at("eval_size"), "96");

  const std::string evaluate =
      "OMP_NUM_THREADS=1 wsol_dist evaluate --dataset Shapes --checkpoint train_log/a/last_checkpoint.safetensors ";
  run_ok(evaluate + "--output same.json");
  EXPECT_EQ(read_result(folder / "same.json").counts, trained.counts);
  run_ok(evaluate + "--extractor rollout --normalize ivr --output other.json");
  const auto other = read_result(folder / "other.json");
  EXPECT_NE(other.counts, trained.counts);
  EXPECT_FALSE(other.source.contains("extractor_layer"));
  EXPECT_EQ(other.source.at("normalize"), "ivr");
  EXPECT_THAT(refusal(evaluate + "--eval_size 100"), HasSubstr("use 96 or 112"));
}

TEST_F(LaterMethods, ASweepDrawsTheMethodsOwnFlags) {
  run_ok(command(
      "sweep", "--architecture tiny --wsol_method bas --epochs 1 --trials 2 --ranks_per_trial 1 --experiment_name a"));
  const auto winner = result_of("a").settings;
  EXPECT_NE(winner.at("bas_lambda"), "1.2");
  EXPECT_EQ(winner.at("lr_bias_ratio"), "2");
}

}  // namespace wsol::test
