#include "each_target.hpp"
#include "hdf5_arrays.hpp"
#include "support/support.hpp"
#include "wsol/metrics/tally.hpp"

namespace wsol::test {
namespace {

std::vector<double> read_reference(const std::string& file, const std::string& name) {
  return read_array(data_folder() / "reference" / file, name);
}

std::vector<ScoreMap> reference_maps() {
  auto values = read_reference("boxes.h5", "maps");
  for (auto& value : values) value /= 65535.0;
  std::vector<ScoreMap> maps;
  for (auto at = values.begin(); at != values.end(); at += map_pixels) maps.emplace_back(at, at + map_pixels);
  return maps;
}

TEST(Reference, BestIousAreEqual) {
  WSOL_NEEDS_TEST_DATA();
  const auto maps = reference_maps();
  ASSERT_EQ(maps.size(), 72);
  std::vector<std::vector<Box>> truth(maps.size());
  const auto rows = read_reference("boxes.h5", "truth");
  for (auto row = rows.begin(); row != rows.end(); row += 5) {
    truth[static_cast<int>(row[0])].emplace_back(row[1], row[2], row[3], row[4]);
  }
  BoxFinder finder;
  on_each_instruction_set([&] {
    for (const bool all_contours : {true, false}) {
      const auto expected = read_reference("boxes.h5", all_contours ? "best_iou_v2" : "best_iou_v1");
      for (std::size_t map = 0; map < maps.size(); ++map) {
        finder.read(maps[map], all_contours);
        const auto best = finder.best_ious(truth[map]);
        for (int index = 0; index < 1000; ++index) {
          ASSERT_EQ(best[cut_at(Rule().threshold(index), finder.peak())], expected[(map * 1000) + index])
              << "map " << map << ", threshold " << index << ", all contours " << all_contours;
        }
      }
    }
  });
}

TEST(Reference, HistogramsAndPxapAreEqual) {
  WSOL_NEEDS_TEST_DATA();
  const auto maps = reference_maps();
  const auto truth = read_reference("masks.h5", "truth");
  const Rule rule{.has_masks = true};
  Tally tally(rule);
  for (auto at = truth.begin(); at != truth.end(); at += map_pixels) {
    tally.add(mask_evidence(maps[tally.images()], TruthMask(at, at + map_pixels), rule));
  }
  EXPECT_TRUE(std::ranges::equal(tally.foreground(), read_reference("masks.h5", "foreground")));
  EXPECT_TRUE(std::ranges::equal(tally.background(), read_reference("masks.h5", "background")));
  EXPECT_NEAR(*tally.localization(), read_reference("masks.h5", "pxap")[0], 1e-12);  // NumPy sums in another order.
}

}  // namespace
}  // namespace wsol::test
