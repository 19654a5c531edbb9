#include "wsol/metrics/experiment.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "wsol/core/error.hpp"
#include "wsol/metrics/compare.hpp"

namespace wsol {
namespace {

std::string setting_of(const Result& result, const std::string& name) {
  return result.settings.contains(name) ? result.settings.at(name) : "";
}

/// The result's provenance, with all that tells its experiment from another among the flags.
Provenance as_experiment(const Result& result) {
  auto experiment = result.provenance;
  experiment.flags.clear();
  const auto& stage = experiment.stage;
  for (const auto& [name, flag] : result.provenance.flags) {
    if (name == "seed" || name == "eval_checkpoint_type") continue;
    if (flag.role != FlagRole::scoring) {
      experiment.flags[name] = flag;
    } else if (stage && stage->is_best) {
      experiment.flags["val_" + name] = flag;  // How val was scored decided which epoch is the best.
    }
  }
  for (auto* used : {&experiment.trained_on, &experiment.chosen_on}) {
    if (used->is_drawn_by_seed) *used = {};
  }

  auto others = overlay(overlay(result.source, experiment.map_flags), experiment.course);
  for (const char* file : source_files) others.erase(file);
  if (stage) others["stage"] = stage->name();
  for (const char* label : {"name", "architecture", "wsol_method"}) {
    if (!setting_of(result, label).empty()) others[label] = setting_of(result, label);
  }
  for (const auto& [name, value] : others) experiment.flags[name] = {value};
  return experiment;
}

/// Why two results may not be averaged, if they may not.
std::optional<std::string> why_not_repeats(const Result& a, const Result& b) {
  if (a.fingerprint != b.fingerprint || a.split != b.split || a.rule != b.rule || saw_other_images(a, b)) {
    return "are of different images, truth or metrics";
  }
  if (const auto found = experiment_differences(a, b); !found.empty()) {
    return fmt::format("differ in {}", fmt::join(std::views::transform(found, &Difference::name), ", "));
  }
  if (a.provenance.stage && training_seed(a) == training_seed(b)) return "have the same seed";
  // As when one set of maps was scored twice, with another seed for the bootstrap.
  if (!a.provenance.stage && a.counts == b.counts) return "are of the same maps";
  return std::nullopt;
}

bool is_another_seed_of(const Result& a, const Result& b) {
  return training_seed(a) && training_seed(b) && training_seed(a) != training_seed(b) && !why_not_repeats(a, b);
}

}  // namespace

void check_display_name(std::string_view flag, std::string_view text) {
  constexpr std::size_t most_bytes = 200;
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  if (text.size() > most_bytes || std::ranges::any_of(text, is_control)) {
    throw InputError("{} must be one line of at most {} bytes, with no tab", flag, most_bytes);
  }
}

std::string unfinished_stage(const Result& result) {
  const auto& stage = result.provenance.stage;
  return stage && !stage->is_final() ? stage->name() : "";
}

std::optional<std::string> training_seed(const Result& result) {
  const bool is_untrained = result.source.contains("baseline") || result.source.contains("pretrained");
  const bool is_vouched_for = !is_untrained && !setting_of(result, "name").empty();
  auto seed = is_vouched_for ? setting_of(result, "seed") : "";
  if (result.provenance.stage) seed = result.provenance.flag("seed");
  return seed.empty() ? std::nullopt : std::optional(seed);
}

Differences experiment_differences(const Result& a, const Result& b) {
  return differences(as_experiment(a), as_experiment(b));
}

std::vector<Repeats> group_repeats(std::span<const Result* const> results) {
  std::vector<Repeats> groups;
  for (const auto* result : results) {
    const auto takes_it = [&](const Repeats& group) {
      return std::ranges::all_of(group, [&](const auto* other) { return is_another_seed_of(*result, *other); });
    };
    const auto group = std::ranges::find_if(groups, takes_it);
    (group == groups.end() ? groups.emplace_back() : *group).push_back(result);
  }
  return groups;
}

void check_repeats(const std::string& name, const Repeats& repeats) {
  if (repeats.empty()) throw InputError("{} has no result", name);
  for (std::size_t later = 1; later < repeats.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (const auto why = why_not_repeats(*repeats[earlier], *repeats[later])) {
        throw InputError("{} cannot be averaged: its results {} and {} {}", name, earlier + 1, later + 1, *why);
      }
    }
  }
}

}  // namespace wsol
