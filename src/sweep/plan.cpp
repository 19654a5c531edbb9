#include "plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/flags.hpp"
#include "wsol/core/text.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/sweep/space.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {
namespace {

/// In version 1, each seed of a grid drew random values of its own.
constexpr int format_version = 2;
constexpr std::int64_t most_trials = 10'000'000;

}  // namespace

void SweepOptions::add_flags(Flags& flags) {
  flags.section("Search");
  flags.add("space", &space, "a file of what to vary, or a built-in one: protocol, paper");
  flags.add("trials", &trials, "random trials for each point of the grid").range(1, most_trials).default_text("30");
  flags.add("ranks_per_trial", &ranks_per_trial, "the ranks that train one trial together").range(1);
  flags.add("halving_factor", &halving_factor, "successive halving keeps one trial in this many; 0 is off").range(0);
  flags.add("repeats", &repeats, "train and test each winner with this many seeds").range(1, 1000);
  flags.add("dry_run", &dry_run, "list the trials and stop");
  flags.add("array_index", &array_index, "this task's number in a job array, from 0").range(0);
  flags.add("array_size", &array_size, "the tasks in the job array, which run trials and test nothing").range(0);
}

SweepPlan::SweepPlan(const SweepOptions& options, const Settings& fixed) : fixed_(fixed) {
  TrainConfig base;
  Flags flags;
  base.add_flags(flags);
  flags.apply(fixed);
  if (base.run.override_cache)
    throw InputError("a sweep is never overridden; delete its folder or choose another name");
  const SearchSpace space(options.space, flags, fixed);
  if (options.trials > 1 && !space.has_random_values()) {
    throw InputError("--trials {} would repeat the same runs, because nothing in the space is random", options.trials);
  }
  const auto count = space.grid_size() * (options.trials > 0 ? options.trials : space.has_random_values() ? 30 : 1);
  if (count > most_trials) throw InputError("{} trials are more than the limit of {}", count, most_trials);

  add_trials(count, [&](std::int64_t index) { return space.draw_with_repeats(base.seed, index); });
  const auto is_like_first = [&](const Trial& trial) { return trial.contest == trials_.front().contest; };
  if (base.run.experiment_name.empty()) {
    base.run.experiment_name =
        std::ranges::all_of(trials_, is_like_first) ? trials_.front().contest + "_sweep" : "sweep";
  }
  folder_ = fs::absolute(base.run.folder());
  const auto record = folder_ / "sweep.ini";
  if (trials_.front().varied.contains("seed") && fs::exists(record) && read_settings(record)["format_version"] == "1") {
    trials_.clear();
    add_trials(count, [&](std::int64_t index) { return space.draw(base.seed, index); });
  }

  definition_ = {{"halving_factor", fmt::to_string(options.halving_factor)}, {"seed", fmt::to_string(base.seed)}};
  if (batch_follows_ranks_) definition_["ranks_per_trial"] = fmt::to_string(options.ranks_per_trial);
  if (fixed.contains("dataset_name")) base.data.dataset_name = canonical_dataset_name(base.data);
  for (const auto& [name, value] : flags.values()) {
    if (fixed.contains(name) && is_hyperparameter(name)) definition_[name] = value;
  }
  for (const auto& [name, line] : space.lines()) definition_["space/" + name] = line;
}

void SweepPlan::add_trials(std::int64_t count, const std::function<Settings(std::int64_t)>& draw) {
  std::map<Settings, std::int64_t> first_with_inputs;
  for (std::int64_t index = 0; index < count; ++index) {
    Trial trial{index, draw(index)};
    try {
      const auto config = config_of(trial, "unused");
      trial.contest =
          fmt::format("{}_{}_{}", config.data.dataset_name, config.model.architecture, config.model.wsol_method);
      trial.epochs = config.epochs;
      trial.first_with_its_inputs = first_with_inputs.try_emplace(input_settings(config), index).first->second;
      batch_follows_ranks_ = batch_follows_ranks_ || config.batch_size_per_rank > 0;
    } catch (const InputError& error) {
      throw InputError("trial {}: {}", index, error.what());
    }
    trials_.push_back(std::move(trial));
  }
}

TrainConfig SweepPlan::config_of(const Trial& trial, const fs::path& run_folder) const {
  auto settings = overlay(trial.varied, fixed_);
  const auto method = settings.find("wsol_method");
  const auto trains_on_val = [&](const MethodInfo& info) {
    return info.trains_on_truth && info.name == method->second;
  };
  if (method != settings.end() && std::ranges::any_of(methods(), trains_on_val)) settings.erase("proxy_training_set");
  auto config = resolve_config(settings);
  config.run.log_root = run_folder.parent_path();
  config.run.experiment_name = run_folder.filename();
  config.run.resume = true;
  config.is_untuned = false;
  return config;
}

bool SweepPlan::is_default(const std::string& flag, const std::string& value) const {
  if (!TrainConfig().settings().contains(flag)) return false;
  auto without = *this;
  without.fixed_.erase(flag);
  return std::ranges::all_of(
      trials_, [&](const Trial& trial) { return without.config_of(trial, "unused").settings().at(flag) == value; });
}

void SweepPlan::claim_folder() const {
  const auto path = folder_ / "sweep.ini";
  // The tasks of a job array get here together. Each writes the same file, and only then anything else.
  const auto is_in_use = [](const auto& entry) { return !is_unpublished(entry.path()); };
  if (!fs::exists(folder_) || std::ranges::none_of(fs::directory_iterator(folder_), is_in_use)) {
    write_file(path, format_settings(overlay({{"format_version", fmt::to_string(format_version)}}, definition_)));
  }
  if (!fs::exists(path)) throw InputError("{} exists and is not a sweep; choose another --experiment_name", folder_);
  auto earlier = read_settings(path);
  const auto version = parse_number(earlier["format_version"]);
  if (!version) throw InputError("{} is damaged: it has no format_version", path);
  if (*version > format_version) {
    throw InputError("{} has sweep format {}, and this wsol_dist reads up to {}; upgrade it", path, *version,
                     format_version);
  }
  earlier.erase("format_version");

  auto now = definition_;
  std::vector<std::string> changes;
  for (const auto& [name, value] : overlay(earlier, now)) {
    // A flag that only one side gives, perhaps because it did not exist yet, is no change if it has its default.
    const bool is_one_sided = earlier.contains(name) != now.contains(name);
    if (earlier[name] == now[name] || (is_one_sided && is_default(name, value))) continue;
    changes.push_back(fmt::format("{} was '{}' and is now '{}'", name, earlier[name], now[name]));
  }
  if (!changes.empty()) {
    throw InputError("{} holds another search: {}. Choose another --experiment_name", folder_,
                     fmt::join(changes, "; "));
  }
}

}  // namespace wsol
