#include <algorithm>
#include <future>
#include <thread>

#include "support/support.hpp"
#include "wsol/core/out_of_memory.hpp"
#include "wsol/dist/failure_watch.hpp"
#include "wsol/dist/gpu_assignment.hpp"
#include "wsol/dist/work_queue.hpp"

namespace wsol::test {

TEST(Communicator, SumsCountsBeyond32Bits) {
  std::vector<std::int64_t> counts{std::int64_t{1} << 40, world().rank()};
  world().all_reduce(counts);
  const std::int64_t ranks = world().size();
  EXPECT_THAT(counts, ElementsAre(ranks << 40, ranks * (ranks - 1) / 2));
}

TEST(Communicator, GathersAndBroadcastsUnequalLengths) {
  const auto pieces = world().all_gather(std::string(world().rank(), 'x'));
  ASSERT_EQ(std::ssize(pieces), world().size());
  for (int rank = 0; rank < world().size(); ++rank) EXPECT_EQ(pieces[rank], std::string(rank, 'x'));
  EXPECT_EQ(world().broadcast(pieces[world().rank()], world().size() - 1), pieces.back());
}

TEST(Communicator, SplitGroupsAreIndependent) {
  const auto group = world().split(world().rank() % 2);
  EXPECT_EQ(group.rank(), world().rank() / 2);
  EXPECT_EQ(group.any(world().rank() == 1), world().rank() == 1);
  EXPECT_EQ(world().split_by_node().size(), world().size());
}

TEST(Communicator, OneRanksErrorReachesAll) {
  const auto fail_on_last = [] {
    if (world().rank() == world().size() - 1) throw InputError("bad image");
  };
  EXPECT_EQ(input_error([&] { world().together(fail_on_last); }), "bad image");
}

TEST(Communicator, AnAbandonedGroupReleasesItsRanksAndTheJobGoesOn) {
  const auto group = world().split(0);
  if (group.rank() == group.size() - 1) {
    group.abandon("out of memory");
  } else {
    std::vector<float> gradients(1'000'000);
    EXPECT_THAT([&] { group.all_reduce(gradients); }, ::testing::ThrowsMessage<Abandoned>("out of memory"));
  }
  EXPECT_TRUE(world().split(0).any(world().is_root()));
}

TEST(Communicator, RunningOutOfMemoryOnOneRankIsThatOnAll) {
  EXPECT_THROW(world().on_root([] { throw std::bad_alloc(); }), OutOfMemory);
}

TEST(FailureWatch, FreesRanksThatWaitOutsideMpiAndSparesTheNextWatch) {
  if (world().size() == 1) GTEST_SKIP() << "needs a peer";
  const auto group = world().split(0);
  {
    std::promise<void> collective_on_device;
    FailureWatch watch(group, [&] { collective_on_device.set_value(); });
    if (group.is_root()) {
      watch.announce_failure();
      group.abandon("out of memory");
    } else {
      collective_on_device.get_future().wait();
      EXPECT_TRUE(watch.has_failure());
      EXPECT_THAT([&] { watch.await_outcome(); }, ::testing::ThrowsMessage<Abandoned>("out of memory"));
    }
  }
  EXPECT_FALSE(FailureWatch(group, [] { ADD_FAILURE() << "released by an earlier failure"; }).has_failure());
}

TEST(WorkQueue, AFreeTeamTakesTheTasksWhileTheRootIsBusy) {
  const TemporaryFolder folder(world());
  const auto team = world().split(world().is_root() ? 0 : 1);
  std::vector<std::int64_t> done(20);
  share_out(20, world(), team, [&](std::int64_t index) {
    done[index] += team.is_root() ? 1 : 0;
    if (index == 19) write_file(folder / "last", "");
    while (world().is_root() && world().size() > 1 && !fs::exists(folder / "last")) std::this_thread::yield();
    return true;
  });
  if (world().is_root() && world().size() > 1) {
    EXPECT_LE(std::ranges::count(done, 1), 1);
  }
  world().all_reduce(done);
  EXPECT_THAT(done, ::testing::Each(1));
}

TEST(GpuAssignment, WorksWhateverTheSchedulerShows) {
  EXPECT_THAT(assign_gpus({{"a", "b"}, {"a", "b"}}), ElementsAre(0, 1));
  EXPECT_THAT(assign_gpus({{"a"}, {"b"}}), ElementsAre(0, 0));
  EXPECT_THAT(assign_gpus({{"a", "b"}, {"c", "d"}, {"a", "b"}}), ElementsAre(0, 0, 1));
  EXPECT_THAT(assign_gpus({{"a"}, {"a"}, {}}), ElementsAre(0, std::nullopt, std::nullopt));
}

}  // namespace wsol::test
