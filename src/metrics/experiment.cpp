#include "wsol/metrics/experiment.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "wsol/core/error.hpp"
#include "wsol/metrics/compare.hpp"

namespace wsol {
namespace {

constexpr auto incidental_settings = std::to_array<std::string_view>(
    {"data_root", "metadata_root", "mask_root", "shard_root", "stage_root", "log_root", "experiment_name", "output",
     "save_scoremaps", "storage", "images_per_shard", "workers", "device", "timeout", "resume", "override_cache",
     "checkpoint_every_steps", "checkpoint_every_minutes", "tensorboard", "checkpoint_checksum", "halving_factor",
     // These add figures to a result, and change none of the others.
     "bootstrap_resamples", "thresholds_from", "fixed_threshold"});

constexpr auto digests_of_inputs = std::to_array<std::string_view>(
    {"train_lists", "train_images", "val_lists", "val_images", "class_count", "initial_weights"});

std::string value_in(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : found->second;
}

std::string without_training_prefix(const std::string& name) {
  return name.starts_with(training_prefix) ? name.substr(training_prefix.size()) : name;
}

/// Stored maps, maps from Python, and converted checkpoints.
bool was_trained_elsewhere(const Result& result) {
  const bool has_training_record =
      result.settings.contains("epochs") || result.settings.contains(std::string(training_prefix) + "seed");
  return result.source.contains("scoremap_root") || result.source.contains("python") ||
         (result.source.contains("checkpoint") && !has_training_record);
}

bool scored_the_same(const Result& a, const Result& b) {
  return a.fingerprint == b.fingerprint && a.split == b.split && a.rule == b.rule && !saw_other_images(a, b);
}

bool is_another_seed_of(const Result& a, const Result& b, const Settings& defaults) {
  const auto first_seed = training_seed(a);
  const auto second_seed = training_seed(b);
  if (!first_seed || !second_seed || first_seed == second_seed) return false;
  // One set of maps, scored twice with another seed for the bootstrap.
  if (was_trained_elsewhere(a) && a.counts == b.counts) return false;
  return scored_the_same(a, b) && differing_settings(a, b, defaults).empty();
}

}  // namespace

void check_display_name(std::string_view flag, std::string_view text) {
  constexpr std::size_t most_bytes = 200;
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  if (text.size() > most_bytes || std::ranges::any_of(text, is_control)) {
    throw InputError("{} must be one line of at most {} bytes, with no tab", flag, most_bytes);
  }
}

bool is_incidental_setting(std::string_view name) { return std::ranges::count(incidental_settings, name) > 0; }

std::optional<std::string> training_seed(const Result& result) {
  const auto& settings = result.settings;
  const bool is_of_a_run = settings.contains("epochs");
  const bool is_vouched_for = was_trained_elsewhere(result) && !value_in(settings, "name").empty();
  const auto seed = value_in(settings, is_of_a_run || is_vouched_for ? "seed" : std::string(training_prefix) + "seed");
  return seed.empty() ? std::nullopt : std::optional(seed);
}

Settings experiment_of(const Result& result) {
  auto settings = result.source;
  settings.insert(result.settings.begin(), result.settings.end());
  const bool has_seed = training_seed(result).has_value();
  std::erase_if(settings, [&](const auto& entry) {
    const auto name = without_training_prefix(entry.first);
    // Each seed has files of its own. Without a seed, their places are all that tells two results apart.
    const bool is_of_the_seed = name == "checkpoint" || name == "scoremap_root" || name == "predictions";
    return name == "seed" || entry.first == "dataset_name" || is_incidental_setting(name) ||
           (has_seed && is_of_the_seed);
  });
  return settings;
}

std::vector<std::string> differing_settings(const Result& a, const Result& b, const Settings& defaults) {
  const auto first = experiment_of(a);
  const auto second = experiment_of(b);
  auto either = first;
  either.insert(second.begin(), second.end());
  std::vector<std::string> names;
  for (const auto& [name, value] : either) {
    const auto flag = without_training_prefix(name);
    if (first.contains(name) && second.contains(name)) {
      if (first.at(name) != second.at(name)) names.push_back(name);
    } else if (std::ranges::count(digests_of_inputs, flag) == 0 && value != value_in(defaults, flag)) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<Repeats> group_repeats(std::span<const Result* const> results, const Settings& defaults) {
  std::vector<Repeats> groups;
  for (const auto* result : results) {
    const auto takes_it = [&](const Repeats& group) {
      return std::ranges::all_of(group,
                                 [&](const auto* other) { return is_another_seed_of(*result, *other, defaults); });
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
      const auto& a = *repeats[earlier];
      const auto& b = *repeats[later];
      const auto refuse = [&](const std::string& why) {
        return InputError("{} cannot be averaged: its results {} and {} {}", name, earlier + 1, later + 1, why);
      };
      if (!scored_the_same(a, b)) throw refuse("are of different images, truth or metrics");
      auto differences = differing_settings(a, b);
      std::erase_if(differences, [](const auto& flag) { return flag == "scoremap_root" || flag == "predictions"; });
      if (!differences.empty()) throw refuse(fmt::format("differ in {}", fmt::join(differences, ", ")));
      if (a.counts == b.counts) throw refuse("are of the same maps");
      if (!was_trained_elsewhere(a) && training_seed(a) == training_seed(b)) throw refuse("have the same seed");
    }
  }
}

}  // namespace wsol
