#include <algorithm>
#include <set>

#include "sweeps.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol::test {

using SeedSweeps = Sweeps;

TEST_F(SeedSweeps, ChooseOnTheMeanAndTestEverySeed) {
  write_file(folder / "seeds.space", "lr = loguniform 1e-4 0.05\nseed = grid 0 1\n");
  const auto output = run_ok(sweep(2, "a", "--space seeds.space --epochs 1 --trials 4"));
  const auto [trials, winners, halving_factor] = summary_of("a");
  ASSERT_EQ(trials.size(), 8U);
  std::vector<double> means;
  for (int first = 0; first < 8; first += 2) {
    EXPECT_EQ(trials[first].varied.at("lr"), trials[first + 1].varied.at("lr"));
    means.push_back((*trials[first].localization + *trials[first + 1].localization) / 2);
  }
  const auto best = std::ranges::max_element(means) - means.begin();
  for (const auto& trial : trials) EXPECT_EQ(trial.is_winner, trial.index / 2 == best);
  ASSERT_EQ(winners.size(), 2U);
  const auto spread =
      spread_of(std::array{result_of("a" / winners[0]).localization, result_of("a" / winners[1]).localization});
  EXPECT_THAT(output, HasSubstr("2 seeds give " + format_spread(spread)));
  EXPECT_THAT(run_ok("wsol_dist status train_log/a"), HasSubstr(format_spread(spread) + " over 2 seeds"));
  EXPECT_THAT(run_ok("wsol_dist report train_log/a --output t.md && cat t.md"),
              HasSubstr("| CAM | " + format_spread(spread, 1)));

  // A folder of format 1 keeps the trials that it was started with, in which each seed drew its own rate.
  const auto list = sweep(1, "a", "--space seeds.space --trials 1 --dry_run");
  const auto first_rate = "--lr " + trials[0].varied.at("lr");
  EXPECT_EQ(occurrences(run_ok(list), first_rate), 2);
  EXPECT_EQ(occurrences(run_ok("sed -i 's/^format_version.*/format_version = 1/' train_log/a/sweep.ini && " + list),
                        first_rate),
            1);
}

TEST_F(SeedSweeps, HalveWholeSettings) {
  write_file(folder / "seeds.space", "seed = grid 0 1\nlr = grid 1e12 0 0.02 0.001\n");
  run_ok(sweep(2, "a", "--space seeds.space --epochs 2 --halving_factor 2"));
  std::map<std::string, std::set<std::string>> statuses_by_rate;
  for (const auto& trial : summary_of("a").trials)
    statuses_by_rate[trial.varied.at("lr")].insert(name_of(trial.status));
  EXPECT_THAT(statuses_by_rate["1e12"], ElementsAre("diverged"));
  EXPECT_THAT(statuses_by_rate["0"], ElementsAre("halved"));
  EXPECT_THAT(statuses_by_rate["0.02"], ElementsAre("finished"));
  EXPECT_THAT(result_of("a").notes, ElementsAre(HasSubstr("best mean on val of 4 settings")));
}

TEST_F(SeedSweeps, RepeatsAreRunsOfTheWinnerWithTheNextSeeds) {
  const std::string flags = "--space lr.space --epochs 1 --trials 2 --seed 4 --name Ours ";
  run_ok(sweep(1, "a", flags));
  const auto alone = result_of("a");
  run_ok(sweep(2, "a", flags + "--repeats 3"));
  const auto winners = summary_of("a").winners;
  ASSERT_EQ(winners.size(), 3U);
  EXPECT_EQ(result_of("a").counts, alone.counts);
  EXPECT_THAT(result_of("a").notes, ElementsAre(HasSubstr("3 seeds give")));

  run_ok(train(1, "by_hand", "--epochs 1 --seed 6 --lr " + alone.settings.at("lr")));
  expect_identical("a" / winners[2], "by_hand");
  EXPECT_THAT(run_ok("wsol_dist compare train_log/by_hand train_log/a"),
              AllOf(HasSubstr("1 of A and 3 of B"), HasSubstr("A has one run")));
}

TEST_F(Workspace, OnlySeedsOfOneExperimentAreAveraged) {
  for (const std::string seed : {"0", "1"}) {
    run_ok(train(1, "cam" + seed, "--epochs 1 --lr 0.02 --seed " + seed));
    run_ok(
        fmt::format("wsol_dist evaluate --dataset Shapes --checkpoint train_log/cam{0} "
                    "--extractor layercam --save_scoremaps maps{0} --output layercam{0}.json",
                    seed));
    run_ok(
        fmt::format("wsol_dist evaluate --dataset Shapes --scoremap_root maps{0} --name 'Sharp (ours)' "
                    "--architecture Swin-T --seed {0} --output own{0}.json",
                    seed));
  }
  const auto comparison = run_ok("wsol_dist compare train_log/cam?/ layercam?.json");
  EXPECT_THAT(comparison, AllOf(HasSubstr("2 of A and 2 of B"), HasSubstr("over images and seeds")));
  EXPECT_EQ(run_ok("mpirun -np 3 wsol_dist compare train_log/cam?/ layercam?.json"), comparison);
  const auto table = run_ok("wsol_dist report train_log/cam?/ *.json --output t.md && cat t.md");
  EXPECT_EQ(occurrences(table, "(2 seeds)"), 3);
  EXPECT_THAT(table, AllOf(HasSubstr("Swin-T"), HasSubstr("| Sharp (ours) |")));

  unlist_an_image("train");
  run_ok(train(1, "cam2", "--epochs 1 --lr 0.02 --seed 2"));
  EXPECT_THAT(refusal("wsol_dist compare train_log/cam?/ layercam?.json"), HasSubstr("train_lists"));
  run_ok(train(1, "cam2", "--epochs 1 --lr 0.02 --seed 2 --resume --name 'Fewer images'"));
  EXPECT_EQ(result_of("cam2").settings.at("name"), "Fewer images");
}

}  // namespace wsol::test
