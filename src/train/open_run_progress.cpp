// What a run does in training: it follows the steps, validates, and saves.
#include <algorithm>

#include "open_run.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/processor_time.hpp"
#include "wsol/metrics/unmeasured.hpp"
#include "wsol/train/localizer.hpp"

namespace wsol {
namespace {

struct Validation {
  Result result;
  double seconds;
};

/// Names the validation of starting weights, which is the same for runs that differ only in how they go on to learn.
std::string starting_validation_key(TrainConfig config, const Model& model, const ImagesUsed& val) {
  Flags flags;
  config.model.add_flags(flags);
  config.extraction.add_flags(flags);
  config.eval.add_flags(flags);
  Safetensors weights;
  store_weights(model.weights, weights);
  return fmt::format("validation {} {} {} {}", weights_fingerprint(weights), *val.lists, *val.images,
                     format_settings(flags.values_in_use()));
}

}  // namespace

bool OpenRun::awaits_step(std::int64_t step, int epoch) const {
  return has_work_left() && step == steps_done() && epoch == state_.epochs_done + 1;
}

bool OpenRun::awaits_validation(int epoch) const {
  if (divergence_) return false;
  // Before a fit there is nothing of its own to validate, and the pass would be a fair part of the run.
  if (epoch == 0)
    return state_.history.empty() && (last_epoch_ == 0 || !find_method(config_.model.wsol_method).is_fitted);
  return state_.epochs_done == epoch - 1 && state_.batches_done == steps_per_epoch() && epoch <= last_epoch_;
}

void OpenRun::note_step(double rate, std::int64_t batch_size) {
  const auto own_log = folder_.focus_log();
  monitor_->note_step(rate, batch_size);
  ++state_.batches_done;
  ++steps_without_loss_;
  has_unsaved_steps_ = true;
}

void OpenRun::note_losses(std::span<const StepLoss> losses) {
  if (divergence_ || steps_without_loss_ == 0) return;
  const auto own_log = folder_.focus_log();
  losses = losses.last(std::exchange(steps_without_loss_, 0));
  monitor_->note_losses(losses);
  for (const auto& loss : losses) {  // Step by step, so that saving does not change the sums.
    state_.loss_sum += loss.total;
    for (const auto& [name, term] : loss.terms) state_.loss_term_sums[name] += term;
  }
}

void OpenRun::finish_epoch(int epoch, const std::optional<EpochPace>& pace, const Network& network) {
  const auto own_log = folder_.focus_log();
  if (pace) record_training(epoch, *pace, network.learner->schedule.rate(steps_done() - 1, epoch));
  const auto result = validate(epoch, network);
  if (!result) {
    return diverge(
        fmt::format("training diverged in epoch {}: the maps of val are no longer finite; try a lower --lr", epoch));
  }
  const auto* precision = result->find_score("mAP");
  log::info("Epoch {}/{}  val    {}{}{}", epoch, config_.epochs, localization_in_words(*result),
            result->classification ? fmt::format("  classification {:.2f}", *result->classification) : "",
            precision != nullptr ? fmt::format("  mAP {:.2f}", precision->value) : "");

  state_.history.push_back({epoch, "val", std::nullopt, result->classification, measured_localization(*result)});
  state_ = {.epochs_done = epoch, .history = state_.history};
  // The last checkpoint goes first, so that a folder which holds any work can be resumed.
  save(network);
  save_epoch_records(network);
}

void OpenRun::record_training(int epoch, const EpochPace& pace, double rate) {
  const auto images = static_cast<double>(data_->train.size());
  auto& record = state_.history.emplace_back(EpochRecord{epoch, "train", state_.loss_sum / images});
  std::string terms;
  for (const auto& [name, sum] : state_.loss_term_sums) {
    record.loss_terms[name] = sum / images;
    terms += fmt::format("{}{} {:.4f}", terms.empty() ? " (" : ", ", name, sum / images);
  }
  log::info("Epoch {}/{}  train  loss {:.4f}{}  lr {:.3g}  {:.1f} images/s  waiting: data {:.0f}%, MPI {:.0f}%", epoch,
            config_.epochs, *record.loss, terms.empty() ? "" : terms + ")", rate, pace.images_per_second,
            pace.percent_waiting_for_data, pace.percent_waiting_for_mpi);
}

std::optional<Result> OpenRun::validate(int epoch, const Network& network) {
  const ProcessorTime busy(worker_.busy_seconds);
  auto options = config_.eval;
  options.bootstrap_resamples = 0;
  options.save_scoremaps.clear();
  const std::shared_ptr<const Model> model(network.learner, &network.learner->model);
  const LocalizerOptions localizing{
      .device = worker_.device, .extraction = config_.extraction, .cache = &worker_.cache, .trunk = network.trunk};
  ModelMaps maps({model, localizing}, config_.data.worker_threads());

  // A network in Python may have state besides its weights.
  const auto& val = provenance_.chosen_on;
  const bool is_reusable = epoch == 0 && val.lists && val.images && !find_method(config_.model.wsol_method).file;
  const auto key = is_reusable ? starting_validation_key(config_, *model, val) : "";
  auto validation = worker_.cache.find<Validation>(key);
  if (group_.any(!validation)) {
    const Stopwatch elapsed;
    try {
      auto result = evaluate(data_->val, maps, options, group_);
      validation = std::make_shared<Validation>(Validation{std::move(result), elapsed.seconds()});
    } catch (const InputError&) {
      if (!group_.any(maps.was_not_finite())) throw;
      return std::nullopt;
    }
    constexpr std::int64_t generous_bytes_of_an_outcome = 2048;
    if (is_reusable) worker_.cache.keep(key, validation, data_->val.size() * generous_bytes_of_an_outcome);
  }
  monitor_->note_validation(validation->result, validation->seconds, data_->val, maps, maps.side());
  return validation->result;
}

bool OpenRun::is_due_to_save() const {
  const auto every = config_.run.checkpoint_every_steps;
  return has_unsaved_steps_ && every > 0 && steps_done() % every == 0;
}

bool OpenRun::is_time_to_save() const {
  const double minutes = config_.run.checkpoint_every_minutes;
  return has_unsaved_steps_ && minutes > 0 && since_save_.seconds() >= 60 * minutes;
}

void OpenRun::save_progress(const Network& network) {
  if (has_unsaved_steps_) save(network);
}

void OpenRun::save(const Network& network) {
  folder_.save_last([&] { return snapshot(*network.learner, /*is_best=*/false); });
  has_unsaved_steps_ = false;
  since_save_ = {};
}

void OpenRun::save_epoch_records(const Network& network) const {
  const bool is_best = best_validation(state_.history).epoch == state_.epochs_done;
  if (is_best) folder_.save_best([&] { return snapshot(*network.learner, /*is_best=*/true); });
  folder_.save_history(state_.history);
  if (!is_best && state_.epochs_done == config_.epochs) folder_.mark_best_as_final(config_, provenance_);
}

Checkpoint OpenRun::snapshot(const Learner& learner, bool is_best) const {
  Checkpoint checkpoint{settings_, data_->train.class_count(), state_};
  checkpoint.class_names = data_->train.class_names();
  checkpoint.provenance = provenance_;
  checkpoint.provenance.stage = {state_.epochs_done, state_.batches_done, config_.epochs, is_best};
  store_weights(learner.model.weights, checkpoint.file);
  if (!is_best) store_weights(learner.optimiser.momenta(), checkpoint.file, momentum_prefix);
  return checkpoint;
}

void OpenRun::diverge(const std::string& message) {
  if (!has_work_left()) return;
  log_failure(Error("{}", message));
  divergence_ = message;
  has_unsaved_steps_ = false;
}

}  // namespace wsol
