#include "workspace.hpp"
#include "wsol/core/text.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol::test {

class Repeating : public Workspace {};

TEST_F(Repeating, EachSeedIsTheLoneRunOfThatSeedAndEveryCommandTakesTheFolder) {
  // The first seed gets two ranks, and the second one.
  const auto output = run_ok(train(3, "a", "--epochs 1 --seed 5 --repeats 2 --save_scoremaps maps"));
  std::vector<double> scores;
  for (const std::string seed : {"5", "6"}) {
    const auto log = read_file(file_of("a/seeds/" + seed, "log.log"));
    run_ok(train(log.find(", 2 ranks") != std::string::npos ? 2 : 1, seed, "--epochs 1 --seed " + seed));
    expect_identical(seed, "a/seeds/" + seed);
    EXPECT_TRUE(fs::exists(folder / "maps" / seed));
    scores.push_back(result_of(seed).localization);
  }
  const auto spread = format_spread(spread_of(scores));
  EXPECT_THAT(output, HasSubstr("over 2 seeds: " + spread));
  EXPECT_THAT(run_ok("wsol_dist status train_log/a"), AllOf(HasSubstr("a: finished"), HasSubstr(spread)));
  run_ok("wsol_dist report train_log/a --output a.md && wsol_dist report train_log/a");
  EXPECT_THAT(read_file(folder / "a.md"), HasSubstr("(2 seeds)"));
  run_ok(train(1, "b", "--epochs 1 --wsol_method has --repeats 2"));
  EXPECT_THAT(run_ok("wsol_dist compare train_log/a train_log/b"),
              AllOf(HasSubstr("A: train_log/a/seeds/5 train_log/a/seeds/6"), HasSubstr("train_log/b/seeds/1")));
}

TEST_F(Repeating, SeedsAreStoppedResumedAndAddedTo) {
  const std::string flags = "--epochs 8 --resume ";
  run_ok(train(1, "whole", flags + "--repeats 3"));
  const auto [status, output] = run(train(2, "cut", flags + "--repeats 2") + R"( &
    until grep -qs 'Epoch 1/' train_log/cut/seeds/1/log.log || ! kill -0 $!; do sleep 0.01; done
    kill -USR1 $!; wait $!)");
  EXPECT_EQ(status, 75) << output;
  EXPECT_THAT(run_ok("wsol_dist status train_log/cut"), AllOf(HasSubstr("cut: not running"), HasSubstr("seed 1: not")));
  EXPECT_THAT(refusal("wsol_dist compare train_log/cut train_log/whole"), HasSubstr("cut/seeds/"));
  EXPECT_THAT(run_ok(train(1, "cut", flags)), HasSubstr("over 2 seeds")) << "--resume alone takes the folder";
  EXPECT_THAT(run_ok(train(3, "cut", flags + "--repeats 3")), HasSubstr("over 3 seeds"));
  for (const std::string seed : {"0", "1", "2"}) expect_identical("whole/seeds/" + seed, "cut/seeds/" + seed);
}

TEST_F(Repeating, AFolderNeverHoldsTwoExperiments) {
  run_ok(train(1, "a", "--epochs 0 --repeats 2"));
  run_ok(train(1, "lone", "--epochs 0"));
  const auto before = snapshot("train_log");
  EXPECT_THAT(refusal(train(2, "a", "--epochs 0 --repeats 2")), HasSubstr("already holds the seeds"));
  EXPECT_THAT(refusal(train(1, "a", "--epochs 0 --override_cache")), HasSubstr("already holds the seeds"));
  EXPECT_THAT(refusal(train(2, "a", "--epochs 0 --repeats 3 --resume --lr 0.5")), HasSubstr("--lr was"));
  EXPECT_THAT(refusal(train(1, "a", "--epochs 0 --repeats 1 --override_cache --init_from train_log/a/seeds/1")),
              HasSubstr("this run's own"));
  EXPECT_THAT(refusal(train(1, "lone", "--epochs 0 --repeats 2 --resume")), HasSubstr("not made with --repeats"));
  EXPECT_THAT(refusal(train(3, "b", "--repeats 2 --sync_bn FALSE")), HasSubstr("do not divide"));
  EXPECT_EQ(snapshot("train_log"), before);

  run_ok(train(1, "a", "--epochs 0 --repeats 1 --lr 0.5 --override_cache"));
  EXPECT_EQ(result_of("a/seeds/0").settings.at("lr"), "0.5");
  EXPECT_FALSE(fs::exists(file_of("a/seeds/1", "result.json")));
  const auto [status, output] = run(train(2, "c", "--epochs 2 --repeats 2 --lr 1e12"));
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, HasSubstr("2 of 2 seeds diverged"));
}

TEST_F(Repeating, TheCommandsThatStarvedRanksAreGivenRun) {
  const auto output = run_ok(train(2, "a", "--epochs 0 --batch_size 1 --name \"Ann's run\""));
  int commands = 0;
  for (const auto& line : split_words(output, "\n")) {
    if (!line.starts_with("mpirun -np 2 wsol_dist ")) continue;
    ++commands;
    EXPECT_THAT(run_ok(line), Not(HasSubstr("little faster")));
  }
  EXPECT_EQ(commands, 2) << output;
  EXPECT_EQ(result_of("a_seeds/seeds/1").settings.at("name"), "Ann's run");
  EXPECT_EQ(result_of("a_large_batch").settings.at("batch_size"), "64");
}

}  // namespace wsol::test
