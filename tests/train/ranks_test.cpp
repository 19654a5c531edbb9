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
    const auto share = share_of(batch_sizes[step], group.rank(), group.size(),
                                share_unit(batch_sizes.front(), learner.pass.norm_group_size, group.size()));
    total += number(learner.step(part_of(random_inputs(share.batch_size, 64, step), share), share, step, 1));
  }
  group.all_reduce(std::span(&total, 1));
  return total;
}

void expect_same_as_alone(const Settings& settings, const Communicator& group,
                          const std::vector<std::int64_t>& batch_sizes = {7, 5, 2, 1, 7}, double lr = 0.01,
                          int norm_group_size = 0) {
  SCOPED_TRACE(format_settings(settings));
  const TensorGroup tensors(group, device(world()));
  TrainConfig config;
  config.model = model_config(settings);
  config.optimiser.lr = lr;
  config.norm_group_size = norm_group_size;
  Learner alone(config, {3}, doubles(), {});
  Learner together(config, {3}, doubles(), tensors);
  // Not the first weight, which in a transformer is a constant of its preprocessing, or is frozen.
  const auto first_trained = std::ranges::find_if(alone.model.weights, [](const auto& weight) {
                               return weight.value.requires_grad() || weight.name.starts_with("sums.");
                             })->value;
  const auto initial = first_trained.clone();
  EXPECT_NEAR(take_steps(together, group, batch_sizes), take_steps(alone, {}, batch_sizes), 1e-9);
  together.agree_on_statistics();
  EXPECT_GT(number((first_trained - initial).abs().max()), 1e-6);
  for (std::size_t i = 0; i < alone.model.weights.size(); ++i) {
    const auto& weight = alone.model.weights[i];
    EXPECT_LT(number((weight.value - together.model.weights[i].value).abs().max()), 1e-9) << weight.name;
  }
}

}  // namespace

TEST(Ranks, EveryMethodTrainsAsOnOneRank) {
  for (const auto& method : methods()) {
    expect_same_as_alone({{"architecture", tiny_backbone_for(method.name)},
                          {"wsol_method", method.name},
                          {"adl_drop_rate", "0.5"},
                          {"stochastic_depth", "0.3"},
                          {"sat_area", "0.5"}},
                         world());
  }
}

TEST(Ranks, SoDoesANetworkWithDropoutPoolsAndManyBuckets) {
  expect_same_as_alone({{"architecture", "inception_v3"}}, world(), {2}, 1e-4);
}

TEST(Ranks, SoDoesATransformerThatIsReadAtItsClassTokenEvenWithEmptyShares) {
  expect_same_as_alone({{"architecture", "tiny_vit"}, {"stochastic_depth", "0.3"}}, world(), {5, 1, 2});
}

TEST(Ranks, SoDoTheGroupsOfASplit) {
  expect_same_as_alone({{"architecture", "tiny"}}, world().split(world().rank() / 2));
}

TEST(Ranks, SoDoGroupedStatisticsWhetherOrNotTheyLineUp) {
  for (const int group_size : {1, 2, 4, 5, 20}) {
    expect_same_as_alone({{"architecture", "tiny"}, {"wsol_method", "cutmix"}}, world(), {12, 7, 2, 12}, 0.01,
                         group_size);
  }
}

TEST(Ranks, GroupsThatLineUpSendNoStatisticsEvenInTheLastSmallerBatch) {
  const TensorGroup tensors(world(), device(world()));
  const auto collectives_with = [&](int norm_group_size) {
    TrainConfig config;
    config.model.architecture = "tiny";
    config.norm_group_size = norm_group_size;
    Learner learner(config, {3}, doubles(), tensors);
    const auto at_start = tensors.traffic().collectives;
    take_steps(learner, world(), {12, 7});
    return tensors.traffic().collectives - at_start;
  };
  EXPECT_EQ(collectives_with(2), 0);
  constexpr int layers = 4;
  EXPECT_EQ(collectives_with(0), 2 * 2 * layers);  // Two steps, each forwards and backwards.
}

TEST(Ranks, TakingRowsSendsEachRowOnce) {
  Pass pass{.group = TensorGroup(world(), device(world()))};
  const auto share = share_of(7, world().rank(), world().size());
  pass.begin_step(0, share);
  const std::vector<std::int64_t> sources{6, 0, 1, 5, 2, 4, 3};
  const auto whole = at::arange(70, doubles()).view({7, 10});
  const auto taken = pass.take_rows(whole.narrow(0, share.first, share.count), sources);
  EXPECT_TRUE(taken.cpu().equal(whole.cpu().index_select(0, at::tensor(sources)).narrow(0, share.first, share.count)));
  EXPECT_EQ(pass.group.traffic().bytes, share.count * 10 * 8);
}

TEST(Ranks, WithoutSynchronisedStatisticsTheyStillAgree) {
  const TensorGroup tensors(world(), device(world()));
  TrainConfig config;
  config.model.architecture = "tiny";
  config.sync_bn = false;
  Learner learner(config, {3}, doubles(), tensors);
  const auto collectives_at_start = tensors.traffic().collectives;
  take_steps(learner, world(), {7, 1, 5});
  EXPECT_EQ(tensors.all_reduce_calls(), 0);
  EXPECT_EQ(tensors.traffic().collectives, collectives_at_start);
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
