#include "trainer.hpp"

#include <ATen/ATen.h>

#include <cmath>

#include "wsol/dist/stop_signal.hpp"
#include "wsol/train/initial_weights.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/localizer.hpp"
#include "wsol/train/run.hpp"

namespace wsol {
namespace {

/// Gives today's provenance of a resumed run what only its earlier jobs knew.
void carry_over(const Provenance& earlier, const TrainConfig& config, Provenance& today) {
  today.trained_on.contents.add(earlier.trained_on.contents);
  today.chosen_on.contents.add(earlier.chosen_on.contents);
  if (!today.starting_weights.content) {
    today.starting_weights.content = earlier.starting_weights.content;
    today.starting_weights.settings = earlier.starting_weights.settings;
  }
  today.course = earlier.course;
  if (earlier.stage->epochs < config.epochs && config.optimiser.lr_schedule == "cosine") {
    auto& lengths = today.course["extended_from"];
    lengths += fmt::format("{}{}", lengths.empty() ? "" : " and ", earlier.stage->epochs);
    log::warn(
        "a cosine schedule depends on --epochs, so this is another experiment than a run that was this long from the "
        "start");
  }
}

}  // namespace

Trainer::Trainer(const TrainConfig& config, const TrainingData& data, Provenance today,
                 const std::optional<Checkpoint>& resumed, const RunFolder& folder, const Device& device,
                 const Communicator& group)
    : config_(config),
      data_(data),
      folder_(folder),
      device_(device),
      group_(group),
      learner_(
          std::make_shared<Learner>(config, classes_of(data.train), torch_device(device), TensorGroup(group, device))),
      provenance_(std::move(today)) {
  if (resumed) {
    load_weights(learner_->model.weights, resumed->file, "", {momentum_prefix});
    load_weights(learner_->optimiser.momenta(), resumed->file, momentum_prefix);
    state_ = *resumed->state;
    carry_over(resumed->provenance, config, provenance_);
    log::info("Resuming after epoch {} and {} more steps", state_.epochs_done, state_.batches_done);
  } else {
    load_initial_weights(learner_->model, config, data.train, provenance_, group);
  }
  if (config.sync_bn) return;
  auto& ranks = provenance_.course["ranks"];
  const auto now = fmt::to_string(group.size());
  if (ranks != now && !ranks.ends_with(" " + now)) ranks += (ranks.empty() ? "" : " then ") + now;
}

History Trainer::train_until(int last_epoch) {
  monitor_.emplace(config_, state_, plan_of(1).batch_count(), group_.is_root());
  if (state_.history.empty()) {
    finish_epoch(0);
  } else if (state_.batches_done == 0) {
    save_epoch_records();  // The earlier job may have ended before it wrote them.
  }
  for (int epoch = state_.epochs_done + 1; epoch <= last_epoch; ++epoch) {
    train_epoch(epoch);
    finish_epoch(epoch);
  }
  if (state_.epochs_done == config_.epochs) folder_.mark_best_as_final(config_, provenance_);
  return state_.history;
}

EpochPlan Trainer::plan_of(int epoch) const {
  const int crop_slack = config_.resize_size - config_.model.crop_size;
  return EpochPlan({learner_->pass.seed, data_.train.size(), config_.batch_size, crop_slack, config_.norm_group_size},
                   epoch);
}

void Trainer::train_epoch(int epoch) {
  constexpr std::size_t steps_between_loss_checks = 50;
  const LoaderOptions sizes{config_.resize_size, config_.model.crop_size, config_.data.worker_threads()};
  const auto plan = plan_of(epoch);
  learner_->schedule.steps_per_epoch = plan.batch_count();
  const auto first = state_.batches_done;
  const auto views = [&](std::int64_t index) { return plan.views(first + index, plan.share(first + index, group_)); };
  Loader loader(data_.train, plan.batch_count() - first, views, sizes);
  const auto options = at::device(torch_device(device_)).dtype(compute_type(learner_->precision));
  const bool needs_truth = find_method(config_.model.wsol_method).trains_on_truth;

  const auto images_earlier = std::min(first * config_.batch_size, data_.train.size());
  Progress progress(fmt::format("Epoch {}/{}", epoch, config_.epochs), data_.train.size(), "images", images_earlier);
  const Stopwatch elapsed;
  const double waited_earlier = group_.seconds_waited();
  while (const auto batch = loader.next()) {
    const auto share = plan.share(state_.batches_done, group_);
    const auto inputs = make_inputs(data_.train, *batch, sizes, options, needs_truth);
    recent_losses_.push_back(learner_->step(inputs, share, plan.step(state_.batches_done), epoch) * share.batch_size);
    monitor_->note_step(learner_->schedule.rate(plan.step(state_.batches_done), epoch), share.batch_size);
    ++state_.batches_done;
    progress.advance(share.batch_size);
    if (recent_losses_.size() == steps_between_loss_checks) collect_losses();
    save_or_stop_if_due(plan.step(state_.batches_done));
  }
  collect_losses();

  const double loss = state_.loss_sum / static_cast<double>(data_.train.size());
  state_.history.push_back({.epoch = epoch, .split = "train", .loss = loss});
  std::array waits{loader.seconds_waited(), group_.seconds_waited() - waited_earlier};
  group_.all_reduce(waits);
  const double percent = 100 / (elapsed.seconds() * group_.size());
  log::info("Epoch {}/{}  train  loss {:.4f}  lr {:.3g}  {:.1f} images/s  waiting: data {:.0f}%, MPI {:.0f}%", epoch,
            config_.epochs, loss, learner_->schedule.rate(plan.step(plan.batch_count() - 1), epoch),
            static_cast<double>(data_.train.size() - images_earlier) / elapsed.seconds(), waits[0] * percent,
            waits[1] * percent);
}

Result Trainer::validate(int epoch) {
  auto options = config_.eval;
  options.bootstrap_resamples = 0;
  options.save_scoremaps.clear();
  const std::shared_ptr<const Model> model(learner_, &learner_->model);
  ModelMaps maps({model, {device_, config_.extraction}}, config_.data.worker_threads());
  const Stopwatch validation;
  try {
    auto result = evaluate(data_.val, maps, options, group_);
    monitor_->note_validation(result, validation.seconds(), data_.val, maps, maps.side());
    return result;
  } catch (const InputError&) {
    if (!group_.any(maps.was_not_finite())) throw;
    throw Diverged("training diverged in epoch {}: the maps of val are no longer finite; try a lower --lr", epoch);
  }
}

void Trainer::finish_epoch(int epoch) {
  settle_weights();
  const auto result = validate(epoch);
  log::info("Epoch {}/{}  val    {} {:.2f}{}", epoch, config_.epochs, result.metric, result.localization,
            result.classification ? fmt::format("  classification {:.2f}", *result.classification) : "");

  state_.history.push_back({epoch, "val", std::nullopt, result.classification, result.localization});
  state_ = {.epochs_done = epoch, .history = state_.history};
  // The last checkpoint goes first, so that a folder which holds any work can be resumed.
  save();
  save_epoch_records();
  if (group_.any(stop_was_signalled())) stop();
}

}  // namespace wsol
