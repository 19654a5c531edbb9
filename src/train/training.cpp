#include "training.hpp"

#include <ATen/ATen.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "shared_trunk.hpp"
#include "wsol/core/text.hpp"
#include "wsol/train/sharing.hpp"

namespace wsol {

bool Training::suits(const OpenRun& run) const {
  const auto& own = first_run();
  if (own.last_epoch() != run.last_epoch() || training_settings(own.config()) != training_settings(run.config()))
    return false;
  auto inputs = run.provenance();
  inputs.flags = own.provenance().flags;
  return differences(own.provenance(), inputs).empty() && own.provenance().course == inputs.course;
}

void Training::add(OpenRun& run, Network network) {
  runs_.push_back(&run);
  if (run.steps_done() >= steps_done_) return;
  network_ = std::move(network);
  steps_done_ = run.steps_done();
}

bool Training::has_work_left() const { return std::ranges::any_of(runs_, &OpenRun::has_work_left); }

int Training::next_epoch() const {
  // The network may have been left behind by a run that diverged, and must then catch up with the others.
  int epoch = static_cast<int>(steps_done_ / first_run().steps_per_epoch()) + 1;
  for (const auto* run : runs_) {
    if (run->has_work_left()) epoch = std::min(epoch, run->state().epochs_done + 1);
  }
  return epoch;
}

bool Training::is_time_to_save() const { return std::ranges::any_of(runs_, &OpenRun::is_time_to_save); }

void Training::step(const Inputs& inputs, const Share& share, int epoch, const Communicator& group) {
  constexpr std::size_t steps_between_loss_checks = 50;
  auto& learner = *network_.learner;
  auto& losses = recent_losses_.emplace_back();
  losses.push_back({"", learner.step(inputs, share, steps_done_, epoch) * share.batch_size});
  for (const auto& [name, value] : learner.loss_terms) losses.push_back({name, value * share.batch_size});
  for (auto* run : runs_) {
    if (run->awaits_step(steps_done_, epoch))
      run->note_step(learner.schedule.rate(steps_done_, epoch), share.batch_size);
  }
  ++steps_done_;
  if (recent_losses_.size() == steps_between_loss_checks) collect_losses(group);
}

void Training::save_progress(bool only_if_due, const Communicator& group) {
  if (std::ranges::none_of(runs_, only_if_due ? &OpenRun::is_due_to_save : &OpenRun::has_unsaved_steps)) return;
  settle(group);
  for (auto* run : runs_) run->save_progress(network_);
}

void Training::finish_epoch(int epoch, const std::optional<EpochPace>& pace, const Communicator& group) {
  const auto awaits_it = [&](const OpenRun* run) { return run->awaits_validation(epoch); };
  if (std::ranges::none_of(runs_, awaits_it)) return;
  settle(group);
  for (auto* run : runs_) {
    if (awaits_it(run)) run->finish_epoch(epoch, pace, network_);
  }
}

void Training::collect_losses(const Communicator& group) {
  if (recent_losses_.empty()) return;
  const auto steps = std::exchange(recent_losses_, {});
  std::vector<at::Tensor> values;
  for (const auto& loss : std::views::join(steps)) values.push_back(loss.value);
  const auto host = at::stack(values).cpu().to(at::kDouble);

  // A method file may give a term on some ranks and not on others, so each step has a place for every name.
  std::set<std::string> names;
  for (const auto& loss : std::views::join(steps)) names.insert(loss.name);
  for (const auto& theirs : group.all_gather(fmt::format("{}", fmt::join(names, "\n")))) {
    for (const auto& name : split_words(theirs, "\n")) names.insert(name);
  }
  std::vector<double> sums(steps.size() * names.size());
  const auto* value = host.const_data_ptr<double>();
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const auto& loss : steps[step])
      sums[(step * names.size()) + std::distance(names.begin(), names.find(loss.name))] = *value++;
  }
  group.all_reduce(sums);

  std::vector<StepLoss> losses;
  for (auto sum = sums.begin(); sum != sums.end();) {
    auto& loss = losses.emplace_back(StepLoss{*sum++});  // The total has the empty name, which comes first.
    for (const auto& name : std::views::drop(names, 1)) loss.terms[name] = *sum++;
  }
  for (auto* run : runs_) run->note_losses(losses);
  if (!std::ranges::all_of(sums, [](double sum) { return std::isfinite(sum); })) diverge("the loss");
}

void Training::settle(const Communicator& group) {
  collect_losses(group);
  if (!has_work_left()) return;
  network_.learner->agree_on_statistics();
  std::vector<at::Tensor> checks;
  for (const auto& weight : network_.learner->model.weights) {
    if (!network_.trunk || !is_frozen(weight)) checks.push_back(weight.value.isfinite().all());
  }
  if (group.any(!at::stack(checks).all().item<bool>())) diverge("a weight");
}

void Training::diverge(const char* what) {
  const auto message = fmt::format(
      "training diverged in epoch {}: {} is no longer finite. The last checkpoint is from before that; try a lower "
      "--lr",
      (std::max<std::int64_t>(steps_done_ - 1, 0) / first_run().steps_per_epoch()) + 1, what);
  for (auto* run : runs_) run->diverge(message);
}

}  // namespace wsol
