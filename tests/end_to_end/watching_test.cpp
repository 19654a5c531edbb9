#include <cstdlib>

#include "sweeps.hpp"

namespace wsol::test {

class TensorBoard : public Workspace {
 protected:
  void SetUp() override {
    if (std::getenv("WSOL_TEST_PYTHON") == nullptr) GTEST_SKIP() << "WSOL_TEST_PYTHON is not set";
  }
  std::string events_of(const std::string& name) const {
    return run_ok(fmt::format("\"$WSOL_TEST_PYTHON\" {}/tests/end_to_end/read_events.py train_log/{} 2>/dev/null",
                              source_folder(), name));
  }
};

TEST_F(TensorBoard, HasEachStepOnceWhereverARunResumes) {
  const std::string flags = "--epochs 2 --tensorboard TRUE --checkpoint_every_steps 3 ";
  run_ok(train(2, "whole", flags));
  run_ok(train(2, "unwatched", "--epochs 2"));
  expect_identical("whole", "unwatched");
  const auto events = events_of("whole");
  const auto history = history_of("whole");
  EXPECT_THAT(
      events,
      AllOf(HasSubstr(fmt::format("val/MaxBoxAccV2 0:{:.4f} 6:{:.4f} 12:{:.4f}\n", *history[0].localization,
                                  *history[2].localization, *history[4].localization)),
            HasSubstr("train/learning_rate 1:0.0200 2:0.0200"), HasSubstr("val/image_4 0:760x456 6:760x456 12:")));
  EXPECT_THAT(events, ::testing::ContainsRegex("train/loss 1:1\\.[0-9]+ 2:.* 12:[0-9.]+\n"));

  // As if killed after validating epoch 2 and half-way through an event, so that it resumes at that epoch's last step.
  run_ok(R"(cp -r train_log/whole train_log/cut && cd train_log/cut && rm last_checkpoint* result.*
    head -c 30 events.* >half && cat half >>events.out.tfevents.00001.wsol_dist)");
  EXPECT_THAT(run_ok(train(2, "cut", flags + "--resume")), HasSubstr("Resuming after epoch 1 and 6 more steps"));
  EXPECT_EQ(events_of("cut"), events);

  // And with a whole epoch to do again.
  run_ok(train(2, "short", flags + "--epochs 1"));
  run_ok("cp train_log/whole/events.* train_log/short/");
  run_ok(train(2, "short", flags + "--resume"));
  EXPECT_EQ(events_of("short"), events);

  run_ok(train(1, "whole", "--epochs 0 --override_cache"));
  EXPECT_THAT(run_ok("ls train_log/whole"), Not(HasSubstr("events")));
}

using Statuses = Sweeps;

/// Prints the status once it has a time left, and again after the job is killed.
std::string watch_and_kill(const std::string& job, const std::string& name) {
  return fmt::format(R"sh({0} >/dev/null 2>&1 &
    until wsol_dist status train_log/{1} >seen 2>&1 && grep -q 'about' seen || ! kill -0 $!; do sleep 0.1; done
    cat seen; kill -KILL $!; wait $!; echo killed; wsol_dist status train_log/{1})sh",
                     job, name);
}

TEST_F(Statuses, FollowARunFromRunningToFinished) {
  EXPECT_THAT(
      run_ok(watch_and_kill(train(1, "a", "--epochs 9999"), "a")),
      ::testing::ContainsRegex("a: running \\(process.*through epoch [0-9]+ of 9999; about [0-9:]+ of training left"
                               ".*killed\ntrain_log/a: not running; --resume"));
  run_ok(train(1, "b", "--epochs 1"));
  EXPECT_THAT(refusal("wsol_dist status dataset train_log/b"),
              AllOf(HasSubstr("dataset is not a run or a sweep"),
                    HasSubstr(fmt::format("b: finished\n  test MaxBoxAccV2 {:.2f}", result_of("b").localization))));
}

TEST_F(Statuses, CountASweepsTrials) {
  const auto job =
      fmt::format("wsol_dist sweep {} --space lr.space --epochs 9999 --trials 3 --experiment_name a", quick);
  EXPECT_THAT(run_ok(watch_and_kill(job, "a")),
              ::testing::ContainsRegex("3 trials: 1 running, 2 waiting, 0 done\n  about [0-9:]+ left with 1 at a time"
                                       ".*killed.*not running.*0 running, 3 waiting"));
}

}  // namespace wsol::test
