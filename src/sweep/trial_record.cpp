#include "trial_record.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "wsol/core/checksum.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/migrations.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol {
namespace {

Settings fields_of(const TrialRecord& record) {
  return {{"failure", record.failure ? name_of(*record.failure) : ""},
          {"error", fmt::to_string(fmt::join(split_words(record.error, "\r\n"), " "))},
          {"localization", fmt::format("{}", fmt::join(record.localization, " "))},
          {"loss", record.loss ? fmt::to_string(*record.loss) : ""},
          {"provenance", format_provenance(record.inputs)}};
}

Provenance inputs_in(const Settings& fields, const RunLayout& run) {
  const auto origin = run.trial_record.string();
  if (fields.contains("provenance")) return parse_provenance(fields.at("provenance"), origin);
  auto inputs = migrations::of_trial(fields, run.is_run() ? read_settings(run.config) : Settings(), origin);
  inputs.flags.clear();
  return inputs;
}

TrialRecord record_from(Settings fields, const RunLayout& run) {
  const auto& origin = run.trial_record;
  TrialRecord record{
      trial_status_named(fields["failure"]), {}, parse_number(fields["loss"]), inputs_in(fields, run), fields["error"]};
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
  return hexadecimal(checksum(format_settings(fields), checksum(format_settings(trial.varied), trial.index)));
}

/// A record without a checksum is trusted only as far as the run bears it out, which may have gone further: by its
/// checkpoint, or by its metrics if the checkpoints were tidied away. It is then stored with one.
TrialRecord upgrade(const TrialRecord& record, const SweepPlan& plan, const Trial& trial) {
  const auto run = plan.files().trial(trial.index);
  History history;
  auto inputs = record.inputs;
  if (fs::exists(run.last_checkpoint)) {
    const auto checkpoint = as_checkpoint(read_safetensors(run.last_checkpoint, {}));
    history = checkpoint.state.value_or(RunState()).history;
    inputs = checkpoint.provenance;
  } else if (fs::exists(run.metrics)) {
    history = read_history(run.metrics);
  }
  const bool has_finished = record_of(history, {}).epochs_done() >= trial.epochs;
  std::erase_if(history, [&](const EpochRecord& line) { return line.epoch > record.epochs_done(); });
  auto confirmed = record_of(history, inputs);
  if (confirmed.localization != record.localization || confirmed.loss != record.loss ||
      (record.failure && has_finished)) {
    throw InputError("{} disagrees with the trial's run", run.trial_record);
  }
  confirmed.failure = record.failure;
  if (!confirmed.is_empty()) write_trial_record(plan, trial, confirmed);
  return confirmed;
}

TrialRecord read_record(const SweepPlan& plan, const Trial& trial) {
  const auto run = plan.files().trial(trial.index);
  const auto& path = run.trial_record;
  if (!fs::exists(path)) return {};
  Settings fields;
  try {
    fields = read_settings(path);
    const auto recorded = fields.extract("checksum");
    if (!recorded) return upgrade(record_from(fields, run), plan, trial);
    if (recorded.mapped() != record_checksum(fields, trial)) throw InputError("{} does not match its checksum", path);
  } catch (const InputError& damage) {
    log::warn("{}; trial {} is taken up from its checkpoint", damage.what(), trial.index);
    return {};
  }
  formats::trial.check(parse_number(fields["format_version"]).value_or(0), path.string());
  return record_from(fields, run);
}

}  // namespace

TrialRecord record_of(const History& history, const Provenance& inputs) {
  TrialRecord record{.inputs = inputs};
  record.inputs.flags.clear();
  for (const auto& line : history) {
    if (line.split == "val") {
      record.localization.resize(line.epoch);  // A fitted method is not validated at epoch 0.
      record.localization.push_back(line.localization.value_or(0));
    }
    if (line.split == "train") record.loss = line.loss;
  }
  return record;
}

void write_trial_record(const SweepPlan& plan, const Trial& trial, const TrialRecord& record) {
  auto fields = fields_of(record);
  fields["format_version"] = fmt::to_string(formats::trial.version);
  const auto sum = record_checksum(fields, trial);
  fields["checksum"] = sum;
  write_file(plan.files().trial(trial.index).trial_record, format_settings(fields));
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
      records[index] = record_from(parse_settings(text, "a trial's record"), {});
    }
  }
}

}  // namespace wsol
