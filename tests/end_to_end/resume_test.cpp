#include "workspace.hpp"
#include "wsol/core/folder_lock.hpp"
#include "wsol/core/random.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol::test {

class Resume : public Workspace {
 protected:
  /// Starts `command`, and sends it `signal` when the run's log shows `line`.
  Outcome interrupt(const std::string& command, const std::string& line, const std::string& signal) const {
    return run(
        fmt::format("{} &\nuntil grep -qs '{}' train_log/cut/log.log || ! kill -0 $!; do sleep 0.01; done\n"
                    "kill -{} $!\nwait $!",
                    command, line, signal));
  }
};

TEST_F(Resume, AfterASignalThreeRanksEndBitIdentical) {
  const std::string flags = "--wsol_method cutmix --epochs 12 --resume";
  run_ok(train(3, "whole", flags));
  const auto [status, output] = interrupt(train(3, "cut", flags), "Epoch 1/12  val", "USR1");
  EXPECT_EQ(status, 75) << output;
  EXPECT_THAT(output, HasSubstr("continue with --resume"));
  EXPECT_THAT(run_ok(train(3, "cut", flags)), HasSubstr("Resuming"));
  expect_identical("whole", "cut");
  EXPECT_THAT(run_ok(train(1, "cut", flags)), AllOf(HasSubstr("is finished"), Not(HasSubstr("Testing"))));
}

TEST_F(Resume, TerminationInterruptionAndTheSecondUserSignalAlsoSave) {
  for (const std::string signal : {"TERM", "INT", "USR2"}) {
    fs::remove_all(folder / "train_log");
    EXPECT_EQ(interrupt(train(1, "cut", "--epochs 100000"), "Epoch 1/", signal).status, 75) << signal;
    const auto state = *as_checkpoint(read_safetensors(file_of("cut", "last_checkpoint.safetensors"), {})).state;
    EXPECT_GT(state.epochs_done + state.batches_done, 0);
  }
}

TEST_F(Resume, ADamagedCheckpointFallsBackEvenToAnotherRankCount) {
  const std::string flags = "--epochs 1 --lr 0.002 --checkpoint_every_steps 4 --resume";
  run_ok(train(2, "whole", flags));
  for (const auto& [name, ranks] : {std::pair{"same", 2}, {"more", 3}}) {
    fs::copy(folder / "train_log/whole", folder / "train_log" / name);
    fs::remove(file_of(name, "result.json"));
    auto bytes = read_file(file_of(name, "last_checkpoint.safetensors"));
    bytes[bytes.size() / 2] ^= 1;
    write_file(file_of(name, "last_checkpoint.safetensors"), bytes);
    EXPECT_THAT(run_ok(train(ranks, name, flags)), AllOf(HasSubstr("falling back"), HasSubstr("4 more steps")));
  }
  expect_identical("whole", "same");
  EXPECT_LT(weight_difference("whole", "more"), 1e-3);
}

TEST_F(Resume, ChangedHyperparametersOrListsAreRefused) {
  run_ok(train(1, "a", "--epochs 1"));
  EXPECT_THAT(refusal(train(2, "a", "--epochs 0 --momentum 0.5 --resume")),
              AllOf(HasSubstr("--epochs was '1' and is now '0'"), HasSubstr("--momentum")));
  fs::remove(file_of("a", "result.json"));
  generate("Shapes", TruthKind::boxes, 40, 12);
  EXPECT_THAT(refusal(train(1, "a", "--epochs 1 --resume")), HasSubstr("the train lists"));
}

TEST_F(Resume, TwoJobsCannotWriteOneFolder) {
  const FolderLock other_job(folder / "train_log/a");
  EXPECT_THAT(refusal(train(2, "a", "--resume")), HasSubstr("another job is writing"));
}

TEST_F(Resume, AFailedWriteDamagesNoEarlierFile) {
  const std::string flags = "--epochs 1 --checkpoint_every_steps 4 --resume";
  run_ok(train(1, "whole", flags));
  fs::copy(folder / "train_log/whole", folder / "train_log/cut");
  fs::remove(file_of("cut", "result.json"));
  fs::rename(file_of("cut", "previous_checkpoint.safetensors"), file_of("cut", "last_checkpoint.safetensors"));
  const auto before = read_file(file_of("cut", "last_checkpoint.safetensors"));
  // A limit on file size makes writes fail as a full disk does. It lets the weights through, but not the momenta too.
  const auto [status, output] = run("trap '' XFSZ; ulimit -f 100; PMIX_MCA_gds=hash " + train(1, "cut", flags));
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, HasSubstr("cannot write"));
  EXPECT_EQ(read_file(file_of("cut", "last_checkpoint.safetensors")), before);
  run_ok(train(1, "cut", flags));
  expect_identical("whole", "cut");
}

TEST_F(Resume, KillsAtRandomMomentsLoseNothing) {
  const char* wanted = std::getenv("WSOL_KILLS");
  const int kills = wanted == nullptr ? 4 : std::stoi(wanted);
  const auto flags =
      fmt::format("--wsol_method adl --sync_bn FALSE --epochs {} --checkpoint_every_steps 1 --resume", 5 * kills);
  run_ok(train(2, "whole", flags));
  int during_a_save = 0;
  for (int kill = 0; kill < kills; ++kill) {
    // Odd kills wait for a file that is being written, and freeze the ranks to see that it still is.
    const auto* aim = kill % 2 == 0 ? "" : R"(while kill -0 $job; do
        compgen -G 'train_log/cut/*checkpoint*.unpublished' || continue
        kill -STOP $ranks; sleep 0.02
        compgen -G 'train_log/cut/*checkpoint*.unpublished' && echo DURING && break
        kill -CONT $ranks
      done)";
    const auto [status, output] =
        run(fmt::format(R"(: >out; {} >out & job=$!
      until grep -q Training out || ! kill -0 $job; do sleep 0.01; done
      ranks=$(cat /proc/$job/task/*/children); sleep {:.3f}
      {}
      kill -KILL $ranks; wait $job)",
                        train(2, "cut", flags), 0.2 * RandomStream(0, "kill", {kill}).uniform(), aim));
    ASSERT_EQ(status, 137) << output;
    during_a_save += occurrences(output, "DURING");
  }
  EXPECT_EQ(during_a_save, kills / 2);
  run_ok(train(2, "cut", flags));
  expect_identical("whole", "cut");
  for (const auto& entry : fs::directory_iterator(folder / "train_log/cut"))
    EXPECT_FALSE(is_unpublished(entry)) << entry;
}

}  // namespace wsol::test
