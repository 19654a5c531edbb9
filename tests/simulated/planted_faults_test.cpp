// The simulated GPU must be able to fail. Each test plants a fault, and then shows that the mended code passes.
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>

#include <csignal>
#include <future>
#include <torch/csrc/distributed/c10d/HashStore.hpp>

#include "device/nccl.hpp"
#include "device/timeline.hpp"
#include "support/networks.hpp"

namespace wsol::test {
namespace {

using simulated::current_stream;
using simulated::gpu;

auto is_caught_as(const char* words) { return ::testing::ThrowsMessage<c10::Error>(HasSubstr(words)); }

void order(c10::Stream first, c10::Stream second) {
  c10::Event event(c10::kCUDA);
  event.record(first);
  event.block(second);
}

float read_first(const at::Tensor& tensor) {
  return *static_cast<const volatile float*>(tensor.const_data_ptr<float>());
}

}  // namespace

class Planted : public ::testing::Test {
 protected:
  Planted() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  at::Tensor ones = at::ones({4}, gpu());
  const ::testing::KilledBySignal crash{SIGSEGV};
};

TEST_F(Planted, ATensorLeftOnTheCpu) {
  EXPECT_THAT([&] { ones + at::ones({4}); }, is_caught_as("is on the CPU"));
  EXPECT_EQ(number((ones + at::ones({4}).to(gpu())).sum()), 8);
}

TEST_F(Planted, DeviceMemoryReadByTheHost) {
  EXPECT_EXIT(read_first(ones), crash, "");
  EXPECT_EQ(read_first(ones.cpu()), 1);
}

TEST_F(Planted, ADownloadReadEarly) {
  const auto host = ones.to(at::kCPU, at::kFloat, /*non_blocking=*/true);
  EXPECT_EXIT(read_first(host), crash, "");
  current_stream().synchronize();
  EXPECT_EQ(read_first(host), 1);
}

TEST_F(Planted, AnUploadOverwrittenEarly) {
  const auto host = at::full({4}, 2.0).pin_memory();
  ones.copy_(host, /*non_blocking=*/true);
  EXPECT_EXIT(host.zero_(), crash, "");
  current_stream().synchronize();
  host.zero_();
  EXPECT_EQ(number(ones.sum()), 8);
}

TEST_F(Planted, AMissingEventWait) {
  const auto writer = current_stream();
  const c10::StreamGuard on_side(simulated::side_stream());
  EXPECT_THAT([&] { ones.sum(); }, is_caught_as("a wait for an event is missing"));
  order(writer, current_stream());
  EXPECT_EQ(number(ones.sum()), 4);
}

TEST_F(Planted, AMissingRecordStream) {
  const auto side = simulated::side_stream();
  order(current_stream(), side);
  const c10::StreamGuard on_side(side);
  const auto sum = ones.sum();
  EXPECT_DEATH(ones.reset(), "record_stream is missing");
  ones.record_stream(side);
  ones.reset();
  EXPECT_EQ(number(sum), 4);
}

TEST_F(Planted, CollectivesThatDifferBetweenRanks) {
  const auto sum_over_two_ranks = [](int extra_on_rank_1) {
    const auto store = c10::make_intrusive<c10d::HashStore>();
    const auto sum = [&](int rank) {
      std::vector tensors{at::ones({4 + (rank * extra_on_rank_1)}, gpu())};
      c10d::AllreduceOptions options;
      options.asyncOp = false;
      simulated::make_nccl(store, {rank, 2, std::chrono::minutes(1), false})->allreduce(tensors, options);
      return number(tensors[0].sum());
    };
    auto other = std::async(std::launch::async, sum, 1);
    const double own = sum(0);
    EXPECT_EQ(other.get(), own);
    return own;
  };
  EXPECT_THAT([&] { sum_over_two_ranks(1); }, is_caught_as("all-reduce of 4 in Float on rank 0, and all-reduce of 5"));
  EXPECT_EQ(sum_over_two_ranks(0), 8);
}

TEST_F(Planted, TwoCommunicatorsWithNoOrderBetweenThem) {
  const auto use_both = [&](bool waits_between) {
    std::vector<c10::intrusive_ptr<c10d::Backend>> communicators;
    std::vector<std::vector<at::Tensor>> tensors{{ones.clone()}, {ones.clone()}};
    for (auto& own : tensors) {
      communicators.push_back(
          simulated::make_nccl(c10::make_intrusive<c10d::HashStore>(), {0, 1, std::chrono::minutes(1), false}));
      const auto work = communicators.back()->allreduce(own);
      if (waits_between) work->wait();
    }
  };
  use_both(true);
  EXPECT_THAT([&] { use_both(false); }, is_caught_as("no order between them"));
}

}  // namespace wsol::test
