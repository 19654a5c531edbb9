// Our side of compare.py: times training steps on noise, or a validation pass, and prints one line of JSON.
#include <ATen/ATen.h>
#include <sys/resource.h>

#include <ctime>

#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/text.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/models/architectures.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/learner.hpp"
#include "wsol/train/model_source.hpp"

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
  const auto options = at::device(torch_device(device)).dtype(config.precision == "bf16" ? at::kBFloat16 : at::kFloat);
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
  const auto source = model_source([&](const Split&) { return model; }, config.model.crop_size, {device});
  config.eval.bootstrap_resamples = 0;
  const auto pass = [&] { evaluate(split, *source, config.eval, world); };
  pass();
  print_cost(pass, split.size());
}

void print_traffic(TrainConfig config, int classes, const Device& device, const Communicator& world) {
  if (world.size() < 2) throw InputError("--traffic needs mpirun -np 2");
  std::vector<std::vector<std::string>> rows{{"Backbone", "Gradient bytes", "Batch-norm all-reduces"}};
  config.model.crop_size = 64;  // Neither figure depends on it.
  for (const auto& architecture : architecture_names()) {
    config.model.architecture = architecture;
    Learner learner(config, {classes}, torch_device(device), TensorGroup(world, device));
    learner.step(noise(config, 1, device), {world.rank(), 1, world.size()}, 0, 1);
    std::size_t bytes = 0;
    for (const auto& parameter : learner.optimiser.parameters()) bytes += parameter.grad().nbytes();
    rows.push_back({architecture, fmt::to_string(bytes), fmt::to_string(learner.pass.group.all_reduce_calls())});
  }
  log::info("{}\nA step also has one vote of 16 bytes over MPI. Gradients go in buckets of about 25 MiB.",
            format_table(rows));
}

}  // namespace
}  // namespace wsol

int main(int argc, char** argv) {
  return wsol::run_job([&](const wsol::Communicator& world) {
    wsol::TrainConfig config;
    config.optimiser.lr = 1e-6;
    int classes = 1000;
    int steps = 2;
    bool validation = false;
    bool traffic = false;
    wsol::Flags flags;
    config.add_flags(flags);
    flags.add("classes", &classes, "of the classifier").range(1);
    flags.add("steps", &steps, "to time").range(1);
    flags.add("validation", &validation, "time a pass over the dataset's val split");
    flags.add("traffic", &traffic, "print what a step sends, for each backbone");
    flags.apply(flags.parse(std::vector<std::string>(argv + 1, argv + argc)));
    const auto device = wsol::choose_device(config.run.device, world);
    if (traffic) {
      wsol::print_traffic(config, classes, device, world);
    } else if (validation) {
      wsol::time_validation(config, device, world);
    } else {
      wsol::time_training(config, classes, steps, device, world);
    }
    return wsol::Status::success;
  });
}
