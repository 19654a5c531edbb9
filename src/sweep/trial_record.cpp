#include "trial_record.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "wsol/core/checksum.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {
namespace {

/// Version 1 had no format_version, checksum or inputs.
constexpr int record_version = 2;

Settings fields_of(const TrialRecord& record) {
  return overlay({{"failure", record.failure ? name_of(*record.failure) : ""},
                  {"localization", fmt::format("{}", fmt::join(record.localization, " "))},
                  {"loss", record.loss ? fmt::to_string(*record.loss) : ""}},
                 to_settings(record.inputs));
}

TrialRecord record_from(Settings fields, const fs::path& origin) {
  TrialRecord record{trial_status_named(fields["failure"]),
                     {},
                     parse_number(fields["loss"]),
                     run_inputs_from(fields, origin.string())};
  if (!fields["failure"].empty() && record.failure != TrialStatus::diverged &&
      record.failure != TrialStatus::out_of_memory) {
    throw InputError("{} has a bad failure", origin);
  }
  for (const auto& word : split_words(fields["localization"])) {
    const auto score = parse_number(word);
    if (!score) throw InputError("{} has a bad localization", origin);
    record.localization.push_back(*score);
  }
  return record;
}

/// Covers what the search chose too, so that another trial's record does not pass for this one's.
std::string record_checksum(const Settings& fields, const Trial& trial) {
  return fmt::format("{:016x}",
                     checksum(format_settings(fields), checksum(format_settings(trial.varied), trial.index)));
}

/// What the trial's run folder says, from its checkpoint, or from its metrics if the checkpoints were tidied away.
RunState state_of_run(const fs::path& folder) {
  if (const auto last = folder / run_files::last_checkpoint; fs::exists(last)) {
    return as_checkpoint(read_safetensors(last, {})).state.value_or(RunState());
  }
  const auto metrics = folder / run_files::metrics;
  return {.history = fs::exists(metrics) ? read_history(metrics) : History()};
}

/// A record without a checksum is trusted only as far as the run bears it out, which may have gone further. It is then
/// stored with one.
TrialRecord upgrade(const TrialRecord& record, const SweepPlan& plan, const Trial& trial) {
  const auto path = plan.trial_folder(trial) / trial_record_file;
  auto state = state_of_run(path.parent_path());
  const bool has_finished = record_of(state.history, {}).epochs_done() >= trial.epochs;
  std::erase_if(state.history, [&](const EpochRecord& line) { return line.epoch > record.epochs_done(); });
  auto confirmed = record_of(state.history, state.inputs);
  if (confirmed.localization != record.localization || confirmed.loss != record.loss ||
      (record.failure && has_finished)) {
    throw InputError("{} disagrees with the trial's run", path);
  }
  confirmed.failure = record.failure;
  if (!confirmed.is_empty()) write_trial_record(plan, trial, confirmed);
  return confirmed;
}

TrialRecord read_record(const SweepPlan& plan, const Trial& trial) {
  const auto path = plan.trial_folder(trial) / trial_record_file;
  if (!fs::exists(path)) return {};
  Settings fields;
  try {
    fields = read_settings(path);
    const auto recorded = fields.extract("checksum");
    if (!recorded) return upgrade(record_from(fields, path), plan, trial);
    if (recorded.mapped() != record_checksum(fields, trial)) throw InputError("{} does not match its checksum", path);
  } catch (const InputError& damage) {
    log::warn("{}; trial {} is taken up from its checkpoint", damage.what(), trial.index);
    return {};
  }
  if (parse_number(fields["format_version"]) > record_version)
    throw InputError("{} is from a later wsol_dist; upgrade it", path);
  return record_from(fields, path);
}

}  // namespace

TrialRecord record_of(const History& history, const RunInputs& inputs) {
  TrialRecord record{.inputs = inputs};
  for (const auto& line : history) {
    if (line.split == "val") record.localization.push_back(*line.localization);
    if (line.split == "train") record.loss = line.loss;
  }
  return record;
}

void write_trial_record(const SweepPlan& plan, const Trial& trial, const TrialRecord& record) {
  auto fields = fields_of(record);
  fields["format_version"] = fmt::to_string(record_version);
  const auto sum = record_checksum(fields, trial);
  fields["checksum"] = sum;
  write_file(plan.trial_folder(trial) / trial_record_file, format_settings(fields));
}

std::vector<TrialRecord> read_trial_records(const SweepPlan& plan, const Communicator& world) {
  std::vector<TrialRecord> records(plan.trials().size());
  std::vector<std::int64_t> found;
  world.on_root([&] {
    for (const auto& trial : plan.trials()) {
      records[trial.index] = read_record(plan, trial);
      if (!records[trial.index].is_empty()) found.push_back(trial.index);
    }
  });
  share_trial_records(records, found, world);
  return records;
}

void share_trial_records(std::vector<TrialRecord>& records, const std::vector<std::int64_t>& own,
                         const Communicator& world) {
  std::string joined;
  for (const auto index : own)
    joined += fmt::format("{} {}{}", index, format_settings(fields_of(records[index])), '\0');
  for (const auto& message : world.all_gather(joined)) {
    std::istringstream texts(message);
    std::string text;
    for (std::int64_t index = 0; texts >> index && std::getline(texts, text, '\0');) {
      records[index] = record_from(parse_settings(text, trial_record_file), trial_record_file);
    }
  }
}

}  // namespace wsol
