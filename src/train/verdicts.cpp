#include "wsol/train/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wsol {
namespace {

std::vector<double> figures_of(const History& history, std::string_view split,
                               std::optional<double> EpochRecord::* figure) {
  std::vector<double> values;
  for (const auto& record : history) {
    if (record.split == split && record.*figure) values.push_back(*(record.*figure));
  }
  return values;
}

/// Such as from 60 to 10. Below 20 there was too little to lose.
bool has_fallen_away(const std::vector<double>& percentages) {
  return !percentages.empty() && std::ranges::max(percentages) >= 20 &&
         percentages.back() < std::ranges::max(percentages) / 4;
}

/// What shows a collapse, or nothing.
std::string sign_of_collapse(const History& history, std::int64_t class_count) {
  const auto losses = figures_of(history, "train", &EpochRecord::loss);
  const auto classification = figures_of(history, "val", &EpochRecord::classification);
  const auto localization = figures_of(history, "val", &EpochRecord::localization);
  const bool has_stalled = losses.size() > 1 && losses.back() > 0.99 * losses.rbegin()[1];
  const double chance = 100 / static_cast<double>(class_count);
  if (has_stalled && class_count > 1 && !classification.empty() && classification.back() <= 1.2 * chance) {
    return fmt::format(
        "the loss has stopped falling, at {:.3g}, and classification on val is {:.1f} where chance is {:.1f}",
        losses.back(), classification.back(), chance);
  }
  for (const auto& [name, values] : {std::pair{"classification", &classification}, {"localization", &localization}}) {
    if (!has_fallen_away(*values)) continue;
    return fmt::format("{} on val fell from {:.1f} to {:.1f}", name, std::ranges::max(*values), values->back());
  }
  return "";
}

}  // namespace

std::vector<std::string> verdicts_on_training(const Checkpoint& checkpoint) {
  const auto& stage = checkpoint.provenance.stage;
  if (!checkpoint.state || checkpoint.state->history.empty() || !stage || stage->epochs_done == 0) return {};
  const auto& history = checkpoint.state->history;
  std::vector<std::string> verdicts;
  if (best_validation(history).epoch == 0) {
    verdicts.push_back(
        fmt::format("The best checkpoint is the untrained one, of epoch 0: no epoch did better on val{}",
                    stage->is_best ? ", so these maps are of the starting weights and say nothing of the method" : ""));
  }
  const bool has_learning_rate = checkpoint.provenance.flag("wsol_method") != "probe";
  if (const auto sign = sign_of_collapse(history, checkpoint.class_count); has_learning_rate && !sign.empty()) {
    verdicts.push_back(fmt::format("Training collapsed: {}. Try a lower --lr", sign));
  }
  return verdicts;
}

}  // namespace wsol
