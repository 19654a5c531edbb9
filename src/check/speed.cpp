#include <ATen/ATen.h>

#include "wsol/check/comparisons.hpp"
#include "wsol/check/samples.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/train/learner.hpp"

namespace wsol {
namespace {

/// The mean time of `work`, after a quarter as many calls to warm up. Reading its result waits for the device.
double seconds_for_each(int calls, const std::function<at::Tensor()>& work) {
  const auto repeat = [&](int count) {
    at::Tensor last;
    for (int call = 0; call < count; ++call) last = work();
    last.cpu();
  };
  repeat(1 + (calls / 4));
  const Stopwatch elapsed;
  repeat(calls);
  return elapsed.seconds() / calls;
}

Measurement training_speed(Precision precision, const TensorGroup& ranks, const Device& device) {
  TrainConfig config;
  config.precision = name_of(precision);
  config.optimiser.lr = 1e-6;
  config.norm_group_size = device.gpu ? 32 : 2;
  config.batch_size = config.norm_group_size * ranks.size();
  Learner learner(config, {1000}, torch_device(device), ranks);
  const auto share = share_of(config.batch_size, ranks.rank(), ranks.size());
  const auto inputs = converted(sample_inputs(share.count, config.model.crop_size, 0),
                                at::device(torch_device(device)).dtype(compute_type(precision)));
  const double seconds = seconds_for_each(device.gpu ? 40 : 1, [&] { return learner.step(inputs, share, 0, 1); });
  return {fmt::format("resnet50 cam in {}, {} images a rank", config.precision, share.count),
          config.batch_size / seconds, "images/s"};
}

/// As NCCL's own tests count it: what each link of a ring must carry, over the time.
Measurement bus_bandwidth(const TensorGroup& ranks, const Device& device) {
  const auto bucket = at::zeros({(25 << 20) / 4}, torch_device(device));
  const double seconds = seconds_for_each(device.gpu ? 40 : 4, [&] {
    ranks.all_reduce(bucket);
    return bucket[0];
  });
  const double bytes = 2.0 * (ranks.size() - 1) / ranks.size() * static_cast<double>(bucket.nbytes());
  return {"all-reduce of 25 MiB", bytes / seconds / 1e9, "GB/s"};
}

}  // namespace

std::vector<Measurement> measure_speeds(std::span<const Precision> precisions, const TensorGroup& ranks,
                                        const Device& device) {
  std::vector<Measurement> speeds;
  for (const auto precision : precisions) speeds.push_back(training_speed(precision, ranks, device));
  if (ranks.size() > 1) speeds.push_back(bus_bandwidth(ranks, device));
  return speeds;
}

}  // namespace wsol
