// The rank count changes nothing but rounding, which float64 makes negligible.
#include "support/networks.hpp"
#include "wsol/dist/rendezvous.hpp"
#include "wsol/train/learner.hpp"

namespace wsol::test {
namespace {

/// Several steps with uneven shares, some of which leave a rank with nothing. Returns the sum of the losses.
double take_steps(Learner& learner, const Communicator& group, const std::vector<std::int64_t>& batch_sizes) {
  double total = 0;
  for (std::int64_t step = 0; step < std::ssize(batch_sizes); ++step) {
    const auto share = share_of(batch_sizes[step], group.rank(), group.size());
    const auto whole = random_inputs(share.batch_size, 64, step);
    const auto part = [&](const at::Tensor& rows) { return rows.narrow(0, share.first, share.count); };
    total += number(learner.step({part(whole.images), part(whole.labels), part(whole.truth)}, share, step, 1));
  }
  group.all_reduce(std::span(&total, 1));
  return total;
}

void expect_same_as_alone(const Settings& settings, const Communicator& group,
                          const std::vector<std::int64_t>& batch_sizes = {7, 5, 2, 1, 7}, double lr = 0.01) {
  SCOPED_TRACE(format_settings(settings));
  const TensorGroup tensors(group, device(world()));
  TrainConfig config;
  config.model = model_config(settings);
  config.optimiser.lr = lr;
  Learner alone(config, {3}, doubles(), {});
  Learner together(config, {3}, doubles(), tensors);
  const auto initial = alone.model.weights[0].value.clone();
  EXPECT_NEAR(take_steps(together, group, batch_sizes), take_steps(alone, {}, batch_sizes), 1e-9);
  EXPECT_GT(number((alone.model.weights[0].value - initial).abs().max()), 1e-6);
  for (std::size_t i = 0; i < alone.model.weights.size(); ++i) {
    const auto& weight = alone.model.weights[i];
    EXPECT_LT(number((weight.value - together.model.weights[i].value).abs().max()), 1e-9) << weight.name;
  }
}

}  // namespace

TEST(Ranks, EveryMethodTrainsAsOnOneRank) {
  for (const auto& method : methods()) {
    expect_same_as_alone({{"architecture", "tiny"}, {"wsol_method", method.name}, {"adl_drop_rate", "0.5"}}, world());
  }
}

TEST(Ranks, SoDoesANetworkWithDropoutPoolsAndManyBuckets) {
  expect_same_as_alone({{"architecture", "inception_v3"}}, world(), {2}, 1e-4);
}

TEST(Ranks, SoDoTheGroupsOfASplit) {
  expect_same_as_alone({{"architecture", "tiny"}}, world().split(world().rank() / 2));
}

TEST(Ranks, WithoutSynchronisedStatisticsTheyStillAgree) {
  const TensorGroup tensors(world(), device(world()));
  TrainConfig config;
  config.model.architecture = "tiny";
  config.sync_bn = false;
  Learner learner(config, {3}, doubles(), tensors);
  take_steps(learner, world(), {7, 1, 5});
  EXPECT_EQ(tensors.all_reduce_calls(), 0);
  const auto all_agree = [&] {
    Safetensors file;
    store_weights(learner.model.weights, file);
    std::string bytes;
    for (const auto& [name, tensor] : file.tensors) bytes += tensor.bytes;
    return !world().any(world().broadcast(bytes) != bytes);
  };
  EXPECT_FALSE(all_agree());
  learner.agree_on_statistics();
  EXPECT_TRUE(all_agree());
}

TEST(Ranks, FindEachOtherWithoutAnAddress) {
  const auto group = world().split(world().rank() / 2);
  const auto store = open_rendezvous(group);
  if (group.is_root()) store->set("id", std::to_string(world().rank()));
  EXPECT_EQ(store->get_to_str("id"), std::to_string(world().rank() / 2 * 2));
  group.barrier();
}

}  // namespace wsol::test
