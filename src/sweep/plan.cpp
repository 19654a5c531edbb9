#include "plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "wsol/core/checksum.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/text.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/output.hpp"
#include "wsol/train/sharing.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {
namespace {

constexpr std::int64_t most_trials = 10'000'000;
constexpr std::string_view space_prefix = "space/";

/// One more than the highest index of a trial that has a record.
std::int64_t count_recorded_trials(const SweepLayout& sweep) {
  std::int64_t count = 0;
  std::error_code none_yet;
  for (const auto& entry : fs::directory_iterator(sweep.trials, none_yet)) {
    const auto index = parse_number(entry.path().filename().string());
    if (!index || *index < 0 || *index >= most_trials || !fs::exists(RunLayout{entry}.trial_record)) continue;
    count = std::max(count, static_cast<std::int64_t>(*index) + 1);
  }
  return count;
}

}  // namespace

void SweepOptions::add_flags(Flags& flags) {
  flags.section("Search", FlagRole::execution);
  flags.add("space", &space, "a file of what to vary, or a built-in one: protocol, paper");
  flags.add("trials", &trials, "random trials for each point of the grid")
      .range(1, most_trials)
      .default_text("30, or 1 if nothing is random");
  flags.add("ranks_per_trial", &ranks_per_trial, "the ranks that train one trial together").range(1);
  flags.add("halving_factor", &halving_factor, "successive halving keeps one trial in this many; 0 is off").range(0);
  flags.add("repeats", &repeats, "train and test each winner with this many seeds").range(1, 1000);
  flags.add("dry_run", &dry_run, "list the trials and stop");
  flags.add("array_index", &array_index, "this task's number in a job array, from 0").range(0);
  flags.add("array_size", &array_size, "the tasks in the job array, which run trials and test nothing").range(0);
}

SweepPlan::SweepPlan(const SweepOptions& options, const Settings& fixed, const Communicator& world) : fixed_(fixed) {
  TrainConfig base;
  Flags flags;
  base.add_flags(flags);
  flags.apply(fixed);
  if (base.run.override_cache)
    throw InputError("a sweep is never overridden; delete its folder or choose another name");
  const auto& space = space_.emplace(options.space, flags, fixed);
  if (options.trials > 1 && !space.has_random_values()) {
    throw InputError("--trials {} would repeat the same runs, because nothing in the space is random", options.trials);
  }
  const auto count = space.grid_size() * (options.trials > 0 ? options.trials : space.has_random_values() ? 30 : 1);
  if (count > most_trials) throw InputError("{} trials are more than the limit of {}", count, most_trials);

  draw_trials(count, [&](std::int64_t index) { return space.draw_with_repeats(base.seed, index); });
  const auto is_like_first = [&](const Trial& trial) { return trial.cell == trials_.front().cell; };
  if (base.run.experiment_name.empty()) {
    base.run.experiment_name = std::ranges::all_of(trials_, is_like_first) ? trials_.front().cell + "_sweep" : "sweep";
  }
  files_ = {fs::absolute(base.run.folder())};
  std::array<std::int64_t, 2> on_disk{};
  auto& [recorded_trials, is_of_format_1] = on_disk;
  world.on_root([&] {
    if (files_.is_sweep())
      on_disk = {count_recorded_trials(files_), read_settings(files_.definition)["format_version"] == "1" ? 1 : 0};
  });
  world.all_reduce(on_disk);
  const auto kept = std::max(count, (recorded_trials + space.grid_size() - 1) / space.grid_size() * space.grid_size());
  if (is_of_format_1 != 0) {
    // There, each seed of a grid draws random values of its own.
    draw_trials(kept, [&](std::int64_t index) { return space.draw(base.seed, index); });
  } else if (kept > count) {
    draw_trials(kept, [&](std::int64_t index) { return space.draw_with_repeats(base.seed, index); });
  }

  if (fixed.contains("dataset_name")) base.data.dataset_name = canonical_dataset_name(base.data);
  for (const auto& method : methods()) {
    if (!space.reaches(lowercase(method.name))) continue;
    base.model.wsol_method = method.name;
    recorded_.merge(flags.record());
  }
  definition_ = {{"halving_factor", fmt::to_string(options.halving_factor)}, {"seed", fmt::to_string(base.seed)}};
  if (batch_follows_ranks_) definition_["ranks_per_trial"] = fmt::to_string(options.ranks_per_trial);
  for (const auto& [name, flag] : recorded_) {
    if (fixed.contains(name)) definition_[name] = flag.value;
  }
  for (const auto& [name, line] : space.lines()) definition_[fmt::format("{}{}", space_prefix, name)] = line;
}

void SweepPlan::draw_trials(std::int64_t count, const std::function<Settings(std::int64_t)>& draw) {
  trials_.clear();
  std::map<Settings, std::int64_t> first_with_inputs;
  // By digest, to keep them small. The trainer shares nothing on their word.
  std::map<std::uint64_t, std::int64_t> first_with_training;
  std::map<std::uint64_t, std::int64_t> first_to_share;
  for (std::int64_t index = 0; index < count; ++index) {
    Trial trial{index, draw(index)};
    try {
      const auto config = config_of(trial, "unused");
      trial.cell =
          fmt::format("{}_{}_{}", config.data.dataset_name, config.model.architecture, config.model.wsol_method);
      trial.epochs = config.epochs;
      trial.first_with_its_inputs = first_with_inputs.try_emplace(input_settings(config), index).first->second;
      const auto training = checksum(format_settings(training_settings(config)));
      const auto shared = has_shared_trunk(config.model) ? checksum(format_settings(trunk_settings(config))) : training;
      trial.first_with_its_training = first_with_training.try_emplace(training, index).first->second;
      trial.first_to_share_with = first_to_share.try_emplace(shared, index).first->second;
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
  if (!recorded_.contains(flag)) return false;
  auto without = *this;
  without.fixed_.erase(flag);
  return std::ranges::all_of(trials_, [&](const Trial& trial) {
    const auto settings = without.config_of(trial, "unused").settings();
    return !settings.contains(flag) || settings.at(flag) == value;
  });
}

bool SweepPlan::is_in_use(const std::string& entry) const {
  if (!entry.starts_with(space_prefix)) return recorded_.contains(entry) || definition_.contains(entry);
  const auto words = split_words(entry, "/");
  return words.size() < 3 || space_->reaches(words[1]);
}

void SweepPlan::claim_folder() const {
  const auto& path = files_.definition;
  // The tasks of a job array get here together. Each writes the same file, and only then anything else.
  if (is_unused_folder(files_.folder)) {
    write_file(path,
               format_settings(overlay({{"format_version", fmt::to_string(formats::sweep.version)}}, definition_)));
  }
  if (!files_.is_sweep())
    throw InputError("{} exists and is not a sweep; choose another --experiment_name", files_.folder);
  auto earlier = read_settings(path);
  const auto version = parse_number(earlier["format_version"]);
  if (!version) throw InputError("{} is damaged: it has no format_version", path);
  formats::sweep.check(*version, path.string());
  std::erase_if(earlier, [&](const auto& entry) { return !is_in_use(entry.first); });

  auto now = definition_;
  std::vector<std::string> changes;
  for (const auto& [name, value] : overlay(earlier, now)) {
    // A flag that only one side gives, perhaps because it did not exist yet, is no change if it has its default.
    const bool is_one_sided = earlier.contains(name) != now.contains(name);
    if (earlier[name] == now[name] || (is_one_sided && is_default(name, value))) continue;
    changes.push_back(fmt::format("{} was '{}' and is now '{}'", name, earlier[name], now[name]));
  }
  if (!changes.empty()) {
    throw InputError("{} holds another search: {}. Choose another --experiment_name", files_.folder,
                     fmt::join(changes, "; "));
  }
}

}  // namespace wsol
