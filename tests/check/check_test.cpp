#include <nlohmann/json.hpp>

#include "support/networks.hpp"
#include "wsol/check/comparisons.hpp"

namespace wsol::test {
namespace {

NetworkCase small_case(const std::string& architecture, const std::string& method) {
  return {model_config({{"architecture", architecture}, {"wsol_method", method}, {"crop_size", "64"}})};
}

}  // namespace

TEST(Check, CatchesAnyLayerWhoseGradientIsAFifthOffInEveryPrecision) {
  constexpr std::array precisions{Precision::fp32, Precision::tf32, Precision::bf16};
  auto network = small_case("tiny", "cam");
  const auto sound = check_network(network, precisions, device());
  ASSERT_EQ(sound.size(), precisions.size());
  for (const auto& finding : sound) EXPECT_TRUE(finding.passed()) << finding.worst;
  constexpr int layers = 9;  // Four convolutions, their batch norms, and the classifier.
  for (int layer = 0; layer < layers; ++layer) {
    network.faulty_layer = layer;
    const auto faulty = check_network(network, precisions, device());
    ASSERT_EQ(faulty.size(), precisions.size());
    for (const auto& finding : faulty) {
      EXPECT_FALSE(finding.passed()) << "layer " << layer << " in " << finding.precision;
      EXPECT_NEAR(finding.error, 0.2, 0.05);
    }
  }
}

TEST(Check, CatchesAPoolThatIsOneOfFourBranchesAndHasNoWeights) {
  auto network = small_case("inception_v3", "cam");
  network.faulty_layer = 24;  // The first average pool, after the stem's 12 layers and three branches' 12.
  const auto finding = check_network(network, std::array{Precision::fp32}, device()).front();
  EXPECT_NEAR(finding.error, 0.2, 1e-3);
  EXPECT_THAT(finding.worst, HasSubstr("gradient at the input of layer 24 (average pool"));
}

TEST(Check, WhatIsNotFiniteOrIsMissingFails) {
  for (const auto& actual : {at::full({2}, NAN), at::Tensor(), at::ones({3})}) {
    Finding finding{.tolerance = 1};
    compare(finding, "first", actual, at::ones({2}));
    compare(finding, "second", at::ones({2}), at::ones({2}));
    EXPECT_FALSE(finding.passed());
    EXPECT_EQ(finding.worst, "first");
  }
}

TEST(Check, PassesOnRealRanksAndWritesItsFindings) {
  const TemporaryFolder folder;
  write_file(folder / "notes.json", "{}");
  EXPECT_EQ(run(folder.path(), "wsol_dist check --output notes.json").status, 2);
  EXPECT_THAT(run_ok(folder.path(), "mpirun -np 2 wsol_dist check --output check.json"),
              AllOf(HasSubstr("images/s"), HasSubstr("GB/s"), Not(HasSubstr("FAILED"))));
  const auto report = nlohmann::json::parse(read_file(folder / "check.json"));
  EXPECT_EQ(report["passed"], true);
  EXPECT_EQ(report["ranks"], 2);
  EXPECT_THAT(report["checks"].dump(), AllOf(HasSubstr("vgg16 acol"), HasSubstr("groups across ranks")));
}

}  // namespace wsol::test
