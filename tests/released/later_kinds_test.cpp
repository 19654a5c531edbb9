// The kinds of file that only the second release wrote.
#include "released.hpp"

namespace wsol::test {

class SecondRelease : public Released {
 protected:
  static constexpr const char* checkpoint = "--checkpoint train_log/Shapes_tiny_cam/last_checkpoint.safetensors";

  SecondRelease() { unpack_defaults("265a406"); }
};

TEST_F(SecondRelease, ShardsKeepTheirMaskRuleAndTheFractionsOfCorners) {
  const auto evaluate_fractions = fmt::format("wsol_dist evaluate --dataset Fractions {} --output ", checkpoint);
  run_ok(evaluate_fractions + "fresh.json --shard_root fresh");
  run_ok("rm -r dataset/{Fractions,Trimaps} metadata/{Fractions,Trimaps}");

  run_ok(evaluate_fractions + "again.json");
  EXPECT_EQ(result("again.json").at("fingerprint"), result("results/fractions.json").at("fingerprint"));
  EXPECT_EQ(result("again.json").at("counts"), result("fresh.json").at("counts"));

  run_ok(
      "wsol_dist evaluate --dataset Trimaps --baseline center --mask_foreground 1 --mask_ignore 3 --output again.json");
  EXPECT_EQ(result("again.json").at("counts"), result("results/trimaps.json").at("counts"));
}

TEST_F(SecondRelease, AResultKeepsItsMaskRule) {
  const auto shards = run_ok("cksum shards/Trimaps/test/*");
  run_ok("wsol_dist report results/trimaps.json --output page.html");
  EXPECT_THAT(text("page.html"), AllOf(HasSubstr("<figure class='example'>"), Not(HasSubstr("class='notice'"))));
  EXPECT_EQ(run_ok("cksum shards/Trimaps/test/*"), shards);
}

TEST_F(SecondRelease, AResultFromPythonOpensWithItsOutcomes) {
  EXPECT_THAT(run_ok("wsol_dist compare results/python.json results/test.json"), HasSubstr("+0.00 to +0.00"));
  run_ok("wsol_dist evaluate --dataset Shapes --baseline center --output results/python.json");
  EXPECT_FALSE(fs::exists(folder / "results/python.outcomes.bin"));
}

TEST_F(SecondRelease, ASweepsSeedsAreAveraged) { EXPECT_EQ(seeds_in_one_row("train_log/sweep"), 2); }

TEST_F(SecondRelease, PredictionsMakeADatasetAndAreReplacedByNewOnes) {
  run_ok(
      "mkdir dataset/Found; cp -r dataset/Shapes/test dataset/Found/photos; sed 's,\"test/,\"photos/,' predicted.json "
      ">found.json");
  run_ok("wsol_data lists --dataset Found --boxes found.json --classes_from annotations --val_share 0 --test_share 0");
  EXPECT_EQ(occurrences(text("metadata/Found/train/localization.txt"), "\n"), 2);

  const auto released = result("predicted.json");
  run_ok(fmt::format("wsol_dist predict {} --dataset Shapes --output predicted.json --save_scoremaps predicted_maps",
                     checkpoint));
  EXPECT_EQ(result("predicted.json").at("images"), released.at("images"));
}

TEST_F(SecondRelease, MapsOfPredictedClassesAreRefused) {
  EXPECT_THAT(refusal("wsol_dist evaluate --dataset Shapes --scoremap_root predicted_maps"), HasSubstr("class"));
}

}  // namespace wsol::test
