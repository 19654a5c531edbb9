// How a run is taken up. open_run_progress.cpp has what it does in training.
#include "open_run.hpp"

#include "shared_trunk.hpp"
#include "wsol/train/choices.hpp"
#include "wsol/train/initial_weights.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/method_identity.hpp"
#include "wsol/train/sharing.hpp"

namespace wsol {
namespace {

void check_resumable(const Checkpoint& resumed, const Provenance& today, const RunLayout& run) {
  if (!resumed.state || !resumed.provenance.stage)
    throw InputError("{} holds no training state to resume", resumed.file.origin);
  if (const auto changes = differences_but_for_length(resumed.provenance, today); !changes.empty()) {
    throw InputError("cannot resume {}: {} since it began. Restore that, or choose another --experiment_name",
                     run.folder, describe(changes));
  }
}

/// Gives today's provenance of a resumed run what only its earlier jobs knew.
void carry_over(const Provenance& earlier, const TrainConfig& config, Provenance& today) {
  today.trained_on.contents.add(earlier.trained_on.contents);
  today.chosen_on.contents.add(earlier.chosen_on.contents);
  if (earlier.starting_weights.content) today.starting_weights.content = earlier.starting_weights.content;
  today.course = earlier.course;
  if (earlier.stage->epochs < config.epochs && config.optimiser.lr_schedule == "cosine") {
    auto& lengths = today.course["extended_from"];
    lengths += fmt::format("{}{}", lengths.empty() ? "" : " and ", earlier.stage->epochs);
    log::warn(
        "a cosine schedule depends on --epochs, so this is another experiment than a run that was this long from the "
        "start");
  }
}

void note_rank_count(int count, Settings& course) {
  auto& ranks = course["ranks"];
  const auto now = fmt::to_string(count);
  if (ranks != now && !ranks.ends_with(" " + now)) ranks += (ranks.empty() ? "" : " then ") + now;
}

}  // namespace

OpenRun::OpenRun(TrainConfig config, int last_epoch, Worker& worker)
    : config_(std::move(config)),
      last_epoch_(last_epoch),
      worker_(worker),
      group_(worker.ranks.with_timeout(config_.run.timeout)),
      folder_(config_.run, group_) {}

void OpenRun::open() {
  const auto own_log = folder_.focus_log();
  group_.on_root([&] { refuse_own_weights(folder_.files(), config_); });
  resumed_ = folder_.checkpoint_to_resume();
  if (resumed_) continue_with_method_file(*resumed_, config_.model);
  settle_choices(config_, worker_.device, group_.size(), resumed_ ? resumed_->settings : Settings());
  if (resumed_) check_resumable(*resumed_, {config_.record()}, folder_.files());  // Before any data is packed.
  auto inputs = worker_.inputs_of(config_);
  data_ = std::move(inputs.data);
  provenance_ = std::move(inputs.provenance);
  if (!resumed_) return;
  check_resumable(*resumed_, provenance_, folder_.files());
  state_ = *resumed_->state;
  has_result_ = folder_.has(folder_.files().result);
}

Network OpenRun::make_network(const TensorGroup& tensors) {
  const auto own_log = folder_.focus_log();
  const auto learner =
      std::make_shared<Learner>(config_, classes_of(data_->train), torch_device(worker_.device), tensors);
  learner->schedule.steps_per_epoch = steps_per_epoch();
  if (resumed_) {
    load_weights(learner->model.weights, resumed_->file, "", {momentum_prefix});
    load_weights(learner->optimiser.momenta(), resumed_->file, momentum_prefix);
    resumed_->file = {};
    carry_over(resumed_->provenance, config_, provenance_);
    log::info("Resuming after epoch {} and {} more steps", state_.epochs_done, state_.batches_done);
  } else {
    load_initial_weights(learner->model, config_, data_->train, provenance_, worker_.cache, group_);
  }
  if (!config_.sync_bn) note_rank_count(group_.size(), provenance_.course);
  return {learner, has_shared_trunk(config_.model) ? std::optional(trunk_digest(learner->model)) : std::nullopt};
}

void OpenRun::begin(const Network& network) {
  const auto own_log = folder_.focus_log();
  if (has_result_ && resumed_->provenance.stage->epochs < config_.epochs) folder_.set_results_aside(*resumed_);
  settings_ = config_.settings();
  folder_.begin(settings_);
  group_.on_root([&] { keep_method_file(folder_.files()); });
  introduce(config_, data_->train.size(), data_->val.size(), group_.size());
  monitor_.emplace(config_, state_, steps_per_epoch(), group_.is_root());
  // The earlier job may have ended before it wrote them.
  if (!state_.history.empty() && state_.batches_done == 0) save_epoch_records(network);
  since_save_ = {};
}

}  // namespace wsol
