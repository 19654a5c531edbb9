// Our side of compare.py: times training steps on noise, or a validation pass, and prints one line of JSON.
#include <ATen/ATen.h>
#include <sys/resource.h>

#include <ctime>

#include "operator_counts.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/method_file/method_file.hpp"
#include "wsol/shards/shapes.hpp"
#include "wsol/train/choices.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/learner.hpp"
#include "wsol/train/localizer.hpp"
#include "wsol/train/method_identity.hpp"

namespace wsol {
namespace {

void print_cost(const std::function<void()>& work, std::int64_t images) {
  const Stopwatch wall;
  const auto cpu_start = std::clock();
  work();
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  const auto count = static_cast<double>(images);
  log::info(R"({{"wall": {}, "cpu": {}, "megabytes": {}}})", wall.seconds() / count,
            static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC / count, usage.ru_maxrss / 1024);
}

Inputs noise(const TrainConfig& config, std::int64_t count, const Device& device) {
  const auto options = at::device(torch_device(device)).dtype(compute_type(precision_named(config.precision)));
  const auto side = config.model.crop_size;
  return {at::randn({count, side, side, 3}, options).permute({0, 3, 1, 2}),
          at::arange(count, options.dtype(at::kLong))};
}

void time_training(const TrainConfig& config, int classes, int steps, const Device& device, const Communicator& world) {
  Learner learner(config, {classes}, torch_device(device), TensorGroup(world, device));
  const auto share = share_of(config.batch_size, world.rank(), world.size());
  const auto inputs = noise(config, share.count, device);
  const auto take_steps = [&](int count) {
    at::Tensor loss;
    for (int step = 0; step < count; ++step) loss = learner.step(inputs, share, step, 1);
    if (!std::isfinite(loss.item<double>())) throw Error("the loss is not finite");
  };
  take_steps(device.gpu ? 5 : 1);
  print_cost([&] { take_steps(steps); }, std::int64_t{steps} * config.batch_size);
}

void time_validation(TrainConfig config, const Device& device, const Communicator& world) {
  const auto split = open_split(config.data, {"val", config.model.crop_size}, world);
  auto model = std::make_shared<Model>(config.model, classes_of(split), 0, torch_device(device));
  ModelMaps maps({model, {device}}, 1);
  config.eval.bootstrap_resamples = 0;
  const auto pass = [&] { evaluate(split, maps, config.eval, world); };
  pass();
  print_cost(pass, split.size());
}

/// Trains on drawn images that are packed into `folder` as resized shards, as an epoch does.
void time_loading(const TrainConfig& config, const fs::path& folder, int steps, const Device& device) {
  const int warm_up_steps = device.gpu ? 10 : 1;
  const LoaderOptions sizes{config.resize_size, config.model.crop_size, config.data.worker_threads()};
  const auto data =
      generate_shapes({.data_root = folder / "dataset",
                       .metadata_root = folder / "metadata",
                       .shard_root = folder / "shards",
                       .storage = "resized"},
                      {.train_images = (warm_up_steps + steps) * config.batch_size, .val_images = 0, .test_images = 0});
  const auto split = open_split(data, {"train", sizes.resize_size}, {});
  Learner learner(config, classes_of(split), torch_device(device), {});
  const EpochPlan plan({0, split.size(), config.batch_size, sizes.resize_size - sizes.crop_size}, 1);
  const auto share = share_of(config.batch_size, 0, 1);
  Loader loader(split, plan.batch_count(), [&](std::int64_t batch) { return plan.views(batch, share); }, sizes);
  const auto options = at::device(torch_device(device)).dtype(compute_type(learner.precision));
  const auto take_steps = [&](int count) {
    at::Tensor loss;
    for (int step = 0; step < count; ++step)
      loss = learner.step(make_inputs(split, *loader.next(), sizes, options), share, step, 1);
    loss.cpu();
  };
  take_steps(warm_up_steps);
  const double waited_earlier = loader.seconds_waited();
  const Stopwatch elapsed;
  take_steps(steps);
  log::info(R"({{"wall": {}, "waiting": {}}})", elapsed.seconds() / (steps * config.batch_size),
            (loader.seconds_waited() - waited_earlier) / elapsed.seconds());
}

/// What rank 0 does in one step, with an even share of the batch.
void print_traffic(const TrainConfig& config, int classes, const Device& device, const Communicator& world) {
  Learner learner(config, {classes}, torch_device(device), TensorGroup(world, device));
  const auto share = share_of(config.batch_size, world.rank(), world.size(),
                              share_unit(config.batch_size, config.norm_group_size, world.size()));
  const auto inputs = noise(config, share.count, device);
  learner.step(inputs, share, 0, 1);
  const auto counts = count_operators([&] { learner.step(inputs, share, 1, 1); });
  std::int64_t gradient_bytes = 0;
  for (const auto& parameter : learner.optimiser.parameters())
    gradient_bytes += static_cast<std::int64_t>(parameter.nbytes());
  log::info("operator calls: {}\ncollectives: {}\nbytes given to them: {}, of which gradients: {}", counts.operators,
            counts.collectives, counts.bytes, world.size() > 1 ? gradient_bytes : 0);
}

}  // namespace
}  // namespace wsol

int main(int argc, char** argv) {
  return wsol::run_job([&](const wsol::Communicator& world) {
    const auto arguments = wsol::load_method_file(std::vector<std::string>(argv + 1, argv + argc), world);
    wsol::TrainConfig config;
    config.optimiser.lr = 1e-6;
    int classes = 1000;
    int steps = 2;
    bool validation = false;
    bool traffic = false;
    wsol::fs::path loader_folder;
    wsol::Flags flags;
    config.add_flags(flags);
    flags.add("classes", &classes, "of the classifier").range(1);
    flags.add("steps", &steps, "to time").range(1);
    flags.add("validation", &validation, "time a pass over the dataset's val split");
    flags.add("traffic", &traffic, "count a step's operator calls, collectives and bytes");
    flags.add("loader_folder", &loader_folder, "time training from shards, which are made in this folder");
    flags.apply(wsol::with_method_file(flags.parse(arguments)));
    const auto device = wsol::choose_device(config.run.device, world);
    wsol::settle_choices(config, device, world.size(), {});
    if (!loader_folder.empty()) {
      wsol::time_loading(config, loader_folder, steps, device);
    } else if (traffic) {
      wsol::print_traffic(config, classes, device, world);
    } else if (validation) {
      wsol::time_validation(config, device, world);
    } else {
      wsol::time_training(config, classes, steps, device, world);
    }
    return wsol::Status::success;
  });
}
