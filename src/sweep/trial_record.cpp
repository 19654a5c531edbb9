#include "trial_record.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include "wsol/core/text.hpp"

namespace wsol {
namespace {

constexpr const char* record_file = "trial.ini";

TrialRecord parse_record(const std::string& text, const fs::path& origin) {
  if (text.empty()) return {};
  auto fields = parse_settings(text, origin.string());
  TrialRecord record{fields["failure"], {}, parse_number(fields["loss"])};
  for (const auto& word : split_words(fields["localization"])) {
    const auto score = parse_number(word);
    if (!score) throw InputError("{} is damaged; delete it, and the trial is read from its checkpoint", origin);
    record.localization.push_back(*score);
  }
  return record;
}

std::string format_record(const TrialRecord& record) {
  return format_settings({{"failure", record.failure},
                          {"localization", fmt::format("{}", fmt::join(record.localization, " "))},
                          {"loss", record.loss ? fmt::to_string(*record.loss) : ""}});
}

}  // namespace

void write_trial_record(const fs::path& trial_folder, const TrialRecord& record) {
  write_file(trial_folder / record_file, format_record(record));
}

std::vector<TrialRecord> read_trial_records(const SweepPlan& plan, const Communicator& world) {
  std::string joined;
  world.on_root([&] {
    for (const auto& trial : plan.trials()) {
      const auto path = plan.trial_folder(trial) / record_file;
      joined += (fs::exists(path) ? read_text(path) : "") + '\0';
    }
  });
  std::istringstream texts(world.broadcast(joined));
  std::vector<TrialRecord> records;
  for (std::string text; std::getline(texts, text, '\0');) {
    records.push_back(parse_record(text, plan.trial_folder(plan.trials()[records.size()]) / record_file));
  }
  return records;
}

void share_trial_records(std::vector<TrialRecord>& records, const std::vector<std::int64_t>& own,
                         const Communicator& world) {
  std::string joined;
  for (const auto index : own) joined += fmt::format("{} {}{}", index, format_record(records[index]), '\0');
  for (const auto& message : world.all_gather(joined)) {
    std::istringstream texts(message);
    std::string text;
    for (std::int64_t index = 0; texts >> index && std::getline(texts, text, '\0');)
      records[index] = parse_record(text, "");
  }
}

}  // namespace wsol
