#include <regex>

#include "fixtures.hpp"
#include "support/support.hpp"

namespace wsol::test {
namespace {

class Command : public testing::Test {
 protected:
  void write_maps(const std::string& name, double clutter) {
    evaluate_maps(open_toy(folder.path()), MadeMaps::cluttered(clutter), {.save_scoremaps = folder / name});
  }

  TemporaryFolder folder;
};

TEST_F(Command, GivesOneResultOnAnyNumberOfRanks) {
  write_toy(folder.path(), 100);
  write_maps("maps", 0.8);
  const std::string command = "wsol_dist evaluate --dataset toy --scoremap_root maps --output out/result.json";
  const auto table = run_ok(folder.path(), command);
  EXPECT_THAT(table, AllOf(HasSubstr("MaxBoxAccV2"), HasSubstr("Best threshold"), HasSubstr("95% interval")));
  const auto alone = read_file(folder / "out/result.json");
  EXPECT_EQ(read_result(folder / "out").counts,
            evaluate_maps(open_toy(folder.path()), MadeMaps::cluttered(0.8)).counts);
  for (const int ranks : {3, 16}) {
    fs::remove_all(folder / "out");
    EXPECT_EQ(occurrences(run_ok(folder.path(), fmt::format("mpirun -np {} {}", ranks, command)), "Best threshold"), 1);
    EXPECT_EQ(read_file(folder / "out/result.json"), alone) << ranks;
  }

  write_file(folder / "maps/c4/40.jpg.npy", "damaged");
  const auto failed = run(folder.path(), "mpirun -np 2 " + command);
  EXPECT_EQ(failed.status, 2);
  EXPECT_EQ(occurrences(failed.output, "maps/c4/40.jpg.npy is not a .npy file"), 1) << failed.output;
  EXPECT_EQ(read_file(folder / "out/result.json"), alone);
}

TEST_F(Command, CarriesThresholdsFromValAndCompares) {
  write_toy(folder.path(), 24);
  write_maps("poor.h5", 0.9);
  write_maps("good.h5", 0.4);
  const auto output = run_ok(folder.path(), R"(set -e
      wsol_dist evaluate --dataset Toy --scoremap_root poor.h5 --split val --num_val_sample_per_class 2 --output val.json
      wsol_dist evaluate --dataset Toy --scoremap_root poor.h5 --thresholds_from val.json --output poor/result.json
      wsol_dist evaluate --dataset Toy --scoremap_root good.h5 --output good.json
      wsol_dist compare good.json poor)");
  EXPECT_THAT(output,
              AllOf(HasSubstr("Toy val, 12 images"), HasSubstr("At val's thresholds"), HasSubstr("A is ahead")));
}

TEST_F(Command, RefusesBeforeAnyWork) {
  write_toy(folder.path(), 1);
  write_maps("maps", 0.5);
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"evaluate --dataset Toy --baseline center --scoremap_root maps", "one source"},
           {"evaluate --dataset Toy --baseline center --output maps", "is a folder"},
           {"evaluate --dataset Toy --scoremap_root maps --normalize max --save_scoremaps ./maps/", "would overwrite"},
           {"compare maps", "two results"}}) {
    const auto outcome = run(folder.path(), "wsol_dist " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.output, HasSubstr(message));
  }
}

TEST_F(Command, DrawsWhatEachClassOfCubValHas) {
  WSOL_NEEDS_TEST_DATA();
  const auto output =
      run_ok(folder.path(), fmt::format("mpirun -np 2 wsol_dist evaluate --dataset CUB --split val --baseline center "
                                        "--num_val_sample_per_class 5 --metadata_root '{}'",
                                        data_folder() / "data/official/metadata"));
  EXPECT_THAT(output, AllOf(HasSubstr("CUB val, 998 images (not the official split)"), HasSubstr("warning")));
}

TEST(CenterBaseline, EqualsTheReference) {
  WSOL_NEEDS_TEST_DATA();
  const TemporaryFolder folder;
  const auto text = read_file(data_folder() / "reference/center.json");
  const std::regex entry(R"re("(\w+)/(\w+)/(\w+)": \{"images": (\d+), (?:"\w+": \[(.*)\], )?"(\w+)": ([\d.]+)\})re");
  int cases = 0;
  for (std::sregex_iterator match(text.begin(), text.end(), entry); match != std::sregex_iterator(); ++match, ++cases) {
    SCOPED_TRACE(match->str());
    const auto root = data_folder() / "data" / match->str(1);
    const DataOptions data{.dataset_name = match->str(2),
                           .data_root = root / "dataset",
                           .metadata_root = root / "metadata",
                           .shard_root = folder / match->str(1)};
    const auto result = evaluate(open_split(data, {.name = match->str(3)}, {}),
                                 *open_map_source({.baseline = "center"}), {.bootstrap_resamples = 0}, {});
    EXPECT_EQ(result.is_official, match->str(1) == "official");
    EXPECT_EQ(result.images, std::stoi(match->str(4)));
    EXPECT_EQ(result.metric, match->str(6));
    EXPECT_NEAR(result.localization, std::stod(match->str(7)), 1e-12);
    if (result.rule.has_masks) continue;
    const auto most = [&](const char* iou) { return std::ranges::max(result.counts.at(iou)); };
    EXPECT_EQ(fmt::format("{}, {}, {}", most("30"), most("50"), most("70")), match->str(5));
  }
  EXPECT_EQ(cases, 7);
}

}  // namespace
}  // namespace wsol::test
