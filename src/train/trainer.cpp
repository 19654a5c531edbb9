#include "trainer.hpp"

#include <malloc.h>

#include <algorithm>
#include <csignal>
#include <ranges>

#include "shared_trunk.hpp"
#include "wsol/core/processor_time.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/run.hpp"

namespace wsol {
namespace {

EpochPlan plan_of(const OpenRun& run, int epoch) {
  const auto& config = run.config();
  const int crop_slack = config.resize_size - config.model.crop_size;
  return EpochPlan({static_cast<std::uint64_t>(config.seed), run.data().train.size(), config.batch_size, crop_slack,
                    config.norm_group_size},
                   epoch);
}

/// All that decides the inputs of each step.
auto batch_definition(const OpenRun& run) {
  const auto& config = run.config();
  const auto& train = run.provenance().trained_on;
  return std::tuple(config.data.dataset_name, train.lists, train.images, config.model.wsol_method, config.seed,
                    config.batch_size, config.norm_group_size, config.resize_size, config.model.crop_size,
                    config.precision);
}

[[noreturn]] void stop(const OpenRun& run) {
  throw Stopped(fmt::format("Stopped by a signal after epoch {} and {} more steps; continue with --resume",
                            run.state().epochs_done, run.state().batches_done));
}

}  // namespace

Trainer::Trainer(Worker& worker, Communicator group)
    : worker_(worker), group_(std::move(group)), tensors_(std::move(worker.idle_tensor_group)) {
  if (!tensors_) tensors_ = std::make_shared<TensorGroup>(group_, worker.device);
  worker.cache.begin_task();
}

void Trainer::add(OpenRun& run, Network network) {
  const auto same_trunk = std::ranges::find_if(
      trainings_, [&](const Training& earlier) { return network.trunk && earlier.network().trunk == network.trunk; });
  if (same_trunk != trainings_.end())
    share_frozen_weights(network.learner->model, same_trunk->network().learner->model);
  const auto same = std::ranges::find_if(trainings_, [&](const Training& earlier) { return earlier.suits(run); });
  if (same == trainings_.end()) {
    trainings_.emplace_back(run, std::move(network));
  } else {
    same->add(run, std::move(network));
  }
}

void Trainer::train() {
  catch_stop_signals({SIGUSR1, SIGUSR2, SIGTERM, SIGINT});
  if (trainings_.size() > 1) ::malloc_trim(0);  // The networks that were dropped have left holes in the heap.
  std::map<decltype(batch_definition(std::declval<OpenRun>())), Readers> by_batches;
  for (auto& training : trainings_) by_batches[batch_definition(training.first_run())].push_back(&training);
  for (const auto& [batches, readers] : by_batches) train_side_by_side(readers);
  trainings_.clear();
  worker_.idle_tensor_group = std::move(tensors_);
}

void Trainer::train_side_by_side(const Readers& readers) {
  for (int epoch = 0;;) {
    const auto pace = epoch > 0 ? std::optional(train_epoch(readers, epoch)) : std::nullopt;
    for (auto* training : readers) {
      training->finish_epoch(epoch, pace, group_);
      save_or_stop_if_due(readers);
    }
    auto unfinished = std::views::filter(readers, &Training::has_work_left);
    if (unfinished.empty()) return;
    epoch = std::max(epoch + 1, std::ranges::min(std::views::transform(unfinished, &Training::next_epoch)));
  }
}

EpochPace Trainer::train_epoch(const Readers& readers, int epoch) {
  const auto& run = readers.front()->first_run();
  const auto& config = run.config();
  const auto& train = run.data().train;
  const auto plan = plan_of(run, epoch);
  auto first = plan.batch_count();
  for (const auto* training : readers) {
    if (training->has_work_left()) first = std::min(first, training->steps_done() - plan.step(0));
  }
  const LoaderOptions sizes{config.resize_size, config.model.crop_size, config.data.worker_threads()};
  const auto views = [&, flips = !find_method(config.model.wsol_method).is_fitted](std::int64_t index) {
    auto planned = plan.views(first + index, plan.share(first + index, group_));
    for (auto& view : planned) view.is_flipped = view.is_flipped && flips;
    return planned;
  };
  const auto options = at::device(torch_device(worker_.device)).dtype(compute_type(precision_named(config.precision)));
  const bool needs_truth = find_method(config.model.wsol_method).trains_on_truth;

  const auto images_earlier = std::min(first * config.batch_size, train.size());
  Progress progress(fmt::format("Epoch {}/{}", epoch, config.epochs), train.size(), "images", images_earlier);
  const ProcessorTime busy(worker_.busy_seconds);
  const Stopwatch elapsed;
  const double waited_earlier = group_.seconds_waited();
  Loader loader(train, plan.batch_count() - first, views, sizes);
  for (auto index = first; index < plan.batch_count() && std::ranges::any_of(readers, &Training::has_work_left);
       ++index) {
    const auto share = plan.share(index, group_);
    take_step(readers, make_inputs(train, *loader.next(), sizes, options, needs_truth), share, plan.step(index), epoch);
    progress.advance(share.batch_size);
    save_or_stop_if_due(readers);
  }
  for (auto* training : readers) training->collect_losses(group_);

  std::array waits{loader.seconds_waited(), group_.seconds_waited() - waited_earlier};
  group_.all_reduce(waits);
  const double percent = 100 / (elapsed.seconds() * group_.size());
  return {static_cast<double>(train.size() - images_earlier) / elapsed.seconds(), waits[0] * percent,
          waits[1] * percent};
}

void Trainer::take_step(const Readers& readers, Inputs inputs, const Share& share, std::int64_t step, int epoch) {
  std::map<std::uint64_t, at::Tensor> features_by_trunk;
  for (auto* training : readers) {
    if (!training->awaits_step(step)) continue;
    const auto& [learner, trunk] = training->network();
    if (trunk && !features_by_trunk.contains(*trunk)) {
      const PrecisionScope in_training_precision(learner->precision);
      features_by_trunk[*trunk] = learner->model.method->frozen_features(inputs.images, /*is_training=*/true);
    }
    inputs.features = trunk ? features_by_trunk[*trunk] : at::Tensor();
    training->step(inputs, share, epoch, group_);
  }
}

void Trainer::save_or_stop_if_due(const Readers& readers) {
  // Signals and clocks differ between ranks, so they vote.
  std::array<std::int64_t, 2> votes{stop_was_signalled() ? 1 : 0,
                                    std::ranges::any_of(readers, &Training::is_time_to_save) ? 1 : 0};
  group_.all_reduce(votes);
  const bool must_stop = votes[0] > 0;
  for (auto* training : readers) training->save_progress(/*only_if_due=*/!must_stop && votes[1] == 0, group_);
  if (must_stop && std::ranges::any_of(readers, &Training::has_work_left)) stop(readers.front()->first_run());
}

}  // namespace wsol
