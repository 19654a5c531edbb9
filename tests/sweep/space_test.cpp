#include "wsol/sweep/space.hpp"

#include <set>

#include "support/support.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/train/config.hpp"

namespace wsol::test {

struct Space : ::testing::Test {
  Space() { config.add_flags(flags); }
  SearchSpace from_text(const std::string& text, const Settings& fixed = {}) const {
    write_file(folder / "my.space", text);
    return {folder / "my.space", flags, fixed};
  }
  std::vector<double> draws(const std::string& method, const std::string& flag) const {
    const SearchSpace space("protocol", flags, {{"wsol_method", method}});
    std::vector<double> values(4000);
    for (int index = 0; index < 4000; ++index) values[index] = std::stod(space.draw(0, index).at(flag));
    std::ranges::sort(values);
    return values;
  }

  TrainConfig config;
  Flags flags;
  TemporaryFolder folder;
};

TEST_F(Space, TheProtocolsDistributions) {
  const auto rates = draws("cam", "lr");
  EXPECT_GE(rates.front(), 1e-5);
  EXPECT_LE(rates.back(), 1);
  EXPECT_NEAR(std::log10(rates[2000]), -2.5, 0.15);
  const auto grids = draws("has", "has_grid_size");
  EXPECT_EQ(grids.front(), 0);
  EXPECT_EQ(grids.back(), 224);
  const auto betas = draws("cutmix", "cutmix_beta");
  EXPECT_GE(betas.front(), 0);
  EXPECT_NEAR(betas[2000], 0.5, 0.06);

  const SearchSpace spg("protocol", flags, {{"wsol_method", "spg"}, {"lr", "0.1"}});
  for (int index = 0; index < 100; ++index) {
    const auto trial = spg.draw(0, index);
    EXPECT_EQ(trial.size(), 7U) << "six thresholds and the map's size, but not the fixed rate";
    EXPECT_GE(std::stod(trial.at("spg_threshold_2h")), std::stod(trial.at("spg_threshold_2l")));
  }
  EXPECT_NE(spg.draw(0, 1), spg.draw(1, 1));
}

TEST_F(Space, AGridIsCoveredBeforeItRepeats) {
  const auto space =
      from_text("\xEF\xBB\xBF# mine\r\nseed = grid 1 2 3\r\n\r\niou_threshold_list = GRID 30 50, 70\r\n");
  std::set<Settings> points;
  for (int index = 0; index < 6; ++index) points.insert(space.draw(0, index));
  EXPECT_EQ(space.grid_size(), 6);
  EXPECT_EQ(points.size(), 6U);
  EXPECT_TRUE(points.contains({{"seed", "3"}, {"iou_threshold_list", "30 50"}}));
  EXPECT_FALSE(space.has_random_values());
}

TEST_F(Space, CommasThatAreNoDecimalsSeparate) {
  EXPECT_EQ(from_text("seed = grid 0,1\nlr = grid 0.1,0.2\nmomentum = uniform 0, 1\n").grid_size(), 4);
}

TEST_F(Space, ACommentMayEndALine) {
  const auto space =
      from_text("include = protocol\t# all of it\nseed = grid 1 2  # not 3, or 4\nlr = # the preset's\n");
  EXPECT_EQ(space.grid_size(), 2);
  EXPECT_EQ(space.draw(0, 1).at("seed"), "2");
  EXPECT_FALSE(space.draw(0, 1).contains("lr"));
}

TEST_F(Space, ASectionWinsWhereItApplies) {
  const auto space = from_text("wsol_method = grid cam adl\nlr = choice 1\n[ADL]\nlr = choice 2\n");
  EXPECT_EQ(space.draw(0, 0).at("lr"), "1");
  EXPECT_EQ(space.draw(0, 1).at("lr"), "2");
}

TEST_F(Space, AFileOrAGridPastTheLimitIsRefused) {
  EXPECT_THAT(input_error([&] { from_text(std::string(2'000'000, '#')); }),
              AllOf(HasSubstr("my.space"), HasSubstr("limit")));
  std::string values;
  for (int value = 1; value <= 4000; ++value) values += fmt::format(" {}", value);
  EXPECT_THAT(input_error([&] { from_text(fmt::format("seed = grid{0}\nepochs = grid{0}\n", values)); }),
              HasSubstr("more than 10000000 points"));
}

TEST_F(Space, FaultsNameTheFileAndTheFlag) {
  for (const auto& [text, fault] : {std::pair{"lr = 0.1", "lr: expected grid"},
                                    {"lrr = grid 1", "did you mean --lr?"},
                                    {"lr = loguniform 0 1", "not a valid range"},
                                    {"epochs = integer 1.2 1.8", "not a valid range"},
                                    {"lr = uniform a 1", "'a' is neither"},
                                    {"weight_decay = uniform 0,5", "one number or two"},
                                    {"lr = grid 0,1, 0,5", "one number or two"},
                                    {"workers = grid 1 2", "cannot be searched"},
                                    {"[hass]\nlr = choice 1", "[hass] is not"},
                                    {"[has]\nlr = grid 1 2", "use choice"},
                                    {"include = my", "only 'protocol'"}}) {
    EXPECT_THAT(input_error([this, &lines = text] { from_text(lines).draw(0, 0); }),
                AllOf(HasSubstr("my.space"), HasSubstr(fault)));
  }
}

}  // namespace wsol::test
