// Lists that change under a run, which the random sequences never do.
#include "edits.hpp"
#include "forked_commands.hpp"
#include "oracle.hpp"

namespace wsol::test {

TEST(ChangingLists, NeverBringATrainedImageIntoARunsTest) {
  const std::string train =
      "wsol_dist train --architecture tiny --resize_size 64 --crop_size 64 --epochs 1 --device cpu --experiment_name "
      "{0} --bootstrap_resamples 0";
  const auto before = sources_after({}, false);
  const auto after = sources_after({{Edit::Kind::move_to_test, "train"}}, false);
  const std::array right{fresh_score(train, "train_log/a", before).value().whole,
                         fresh_score(train, "train_log/a", after).value().whole};
  int moment = 0;
  for (bool was_paused = true; was_paused; ++moment) {
    const TemporaryFolder folder;
    write_files(folder / "dataset", before.images);
    write_files(folder / "metadata", before.lists);
    was_paused = false;
    const auto [status, output] =
        run_forked(folder.path(), fmt::format(fmt::runtime(train), "a") + " --dataset Shapes --workers 1",
                   {Trouble::Kind::pause, moment}, [&] {
                     was_paused = true;
                     write_files(folder / "metadata", after.lists);
                   });
    if (status == refused_status && was_paused) continue;
    ASSERT_EQ(status, 0) << output;
    EXPECT_THAT(right, ::testing::Contains(score_in(folder / "train_log/a").whole)) << "at moment " << moment;
  }
  EXPECT_GT(moment, 10);
}

}  // namespace wsol::test
