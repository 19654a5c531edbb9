#include "fixtures.hpp"
#include "support/support.hpp"
#include "wsol/core/json.hpp"

namespace wsol::test {
namespace {

/// expected/make.py says how the inputs were drawn and scored.
TEST(ExpectedCounts, EqualTheReferences) {
  const auto root = source_folder() / "tests/eval/expected";
  const TemporaryFolder shards;
  const auto cases = read_json(root / "counts.json").at("cases");
  ASSERT_EQ(cases.size(), 6);
  for (const auto& expected : cases) {
    const std::string dataset = expected.at("dataset");
    const std::string maps = expected.at("maps");
    SCOPED_TRACE(fmt::format("{} with {} maps", dataset, maps));
    const DataOptions data{.dataset_name = dataset,
                           .data_root = root / "dataset",
                           .metadata_root = root / "metadata",
                           .shard_root = shards.path()};
    const auto source = open_map_source({.scoremap_root = root / maps, .normalize = maps == "raw" ? "minmax" : ""});
    const auto result = evaluate(open_split(data, {.name = "test"}, {}), *source,
                                 {.box_v2_metric = expected.at("box_v2_metric"), .bootstrap_resamples = 0}, {});
    EXPECT_EQ(result.counts, expected.at("counts").get<decltype(result.counts)>());
    EXPECT_NEAR(result.localization, expected.at("localization").get<double>(), 1e-12);
  }
}

}  // namespace
}  // namespace wsol::test
