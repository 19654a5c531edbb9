// The Trainer's checks and saves, which see that nothing is lost and that nothing broken is kept.
#include <ATen/ATen.h>

#include <cmath>

#include "trainer.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/train/run.hpp"

namespace wsol {
namespace {

Diverged divergence(const char* what, const RunState& state) {
  return Diverged(
      "training diverged in epoch {}: {} is no longer finite. The last checkpoint is from before that; "
      "try a lower --lr",
      state.epochs_done + 1, what);
}

}  // namespace

void Trainer::collect_losses() {
  if (recent_losses_.empty()) return;
  const auto host = at::stack(std::exchange(recent_losses_, {})).cpu().to(at::kDouble);
  const std::span losses(host.data_ptr<double>(), host.numel());
  group_.all_reduce(losses);
  monitor_->note_losses(losses);
  for (const double loss : losses) state_.loss_sum += loss;  // Step by step, so that saving does not change the sum.
  if (!std::isfinite(state_.loss_sum)) throw divergence("the loss", state_);
}

void Trainer::settle_weights() const {
  learner_->agree_on_statistics();
  std::vector<at::Tensor> checks;
  for (const auto& weight : learner_->model.weights) checks.push_back(weight.value.isfinite().all());
  if (group_.any(!at::stack(checks).all().item<bool>())) throw divergence("a weight", state_);
}

void Trainer::save_or_stop_if_due(std::int64_t steps_done) {
  const auto& run = config_.run;
  const bool time_is_up =
      run.checkpoint_every_minutes > 0 && since_save_.seconds() >= 60 * run.checkpoint_every_minutes;
  // Signals and clocks differ between ranks, so they vote.
  std::array<std::int64_t, 2> votes{stop_was_signalled() ? 1 : 0, time_is_up ? 1 : 0};
  group_.all_reduce(votes);
  const bool must_stop = votes[0] > 0;
  if (must_stop || votes[1] > 0 || (run.checkpoint_every_steps > 0 && steps_done % run.checkpoint_every_steps == 0)) {
    collect_losses();
    settle_weights();
    save();
  }
  if (must_stop) stop();
}

void Trainer::save() {
  folder_.save_last([&] { return snapshot(/*is_best=*/false); });
  since_save_ = {};
}

void Trainer::save_epoch_records() const {
  if (best_validation(state_.history).epoch == state_.epochs_done)
    folder_.save_best([&] { return snapshot(/*is_best=*/true); });
  folder_.save_history(state_.history);
}

void Trainer::stop() const {
  throw Stopped(fmt::format("Stopped by a signal after epoch {} and {} more steps; continue with --resume",
                            state_.epochs_done, state_.batches_done));
}

Checkpoint Trainer::snapshot(bool is_best) const {
  Checkpoint checkpoint{config_.settings(), data_.train.class_count(), state_};
  checkpoint.class_names = data_.train.class_names();
  checkpoint.provenance = provenance_;
  checkpoint.provenance.stage = {state_.epochs_done, state_.batches_done, config_.epochs, is_best};
  store_weights(learner_->model.weights, checkpoint.file);
  if (!is_best) store_weights(learner_->optimiser.momenta(), checkpoint.file, momentum_prefix);
  return checkpoint;
}

}  // namespace wsol
