#include "bundles.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace wsol {
namespace {

/// Each holds a few open files, and each head its memory.
constexpr std::size_t most_trials_in_a_bundle = 64;

/// Trainings on one trunk, and the number of bundles that they are dealt into.
struct Family {
  std::map<std::int64_t, Bundle> trainings;
  std::size_t parts = 1;

  double trainings_in_a_part() const { return static_cast<double>(trainings.size()) / static_cast<double>(parts); }
};

}  // namespace

std::vector<Bundle> bundle_tasks(const SweepPlan& plan, const std::vector<Standings::Task>& tasks, int groups) {
  std::map<std::int64_t, Family> by_trunk;
  for (const auto& task : tasks) {
    const auto& trial = plan.trials()[task.trial];
    by_trunk[trial.first_to_share_with].trainings[trial.first_with_its_training].push_back(task);
  }
  auto families = std::views::values(by_trunk);
  for (auto count = std::ssize(by_trunk); count > 0 && count < groups; ++count) {
    auto& fullest = *std::ranges::max_element(families, {}, &Family::trainings_in_a_part);
    if (fullest.parts < fullest.trainings.size()) ++fullest.parts;
  }

  std::vector<Bundle> bundles;
  for (const auto& family : families) {
    std::size_t place = 0;
    std::size_t parts_begun = 0;
    for (const auto& training : std::views::values(family.trainings)) {
      const bool begins_a_part = place++ * family.parts / family.trainings.size() == parts_begun;
      if (begins_a_part) ++parts_begun;
      if (begins_a_part || bundles.back().size() + training.size() > most_trials_in_a_bundle) bundles.emplace_back();
      for (const auto& task : training) {
        if (bundles.back().size() == most_trials_in_a_bundle) bundles.emplace_back();
        bundles.back().push_back(task);
      }
    }
  }
  return bundles;
}

}  // namespace wsol
