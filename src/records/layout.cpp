#include "wsol/records/layout.hpp"

#include <algorithm>
#include <array>

#include "wsol/core/error.hpp"
#include "wsol/records/output.hpp"
#include "wsol/records/repeats_layout.hpp"

namespace wsol {
namespace {

constexpr std::string_view config_heading = "# The settings of a wsol_dist run";
constexpr std::string_view after_epoch_prefix = "after_epoch_";

bool is_one_of(const fs::path& name, const std::vector<fs::path>& names) { return std::ranges::count(names, name) > 0; }

}  // namespace

RunLayout RunLayout::after_epoch(int epochs) const {
  return {folder / fmt::format("{}{}", after_epoch_prefix, epochs)};
}

RunLayout::Entry RunLayout::kind_of(const fs::path& entry) {
  const RunLayout run;
  const auto name = entry.filename();
  const auto& text = name.native();
  const bool is_earlier_length = text.starts_with(after_epoch_prefix) &&
                                 text.find_first_not_of("0123456789", after_epoch_prefix.size()) == std::string::npos;
  if (is_earlier_length || is_one_of(name, ResultLayout{run.result}.companions()) ||
      is_one_of(name, ResultLayout{run.val_result}.companions()) ||
      is_one_of(name, {run.metrics, run.scoremaps, run.last_checkpoint, run.previous_checkpoint, run.best_checkpoint,
                       run.damaged_checkpoint, run.result, run.val_result})) {
    return Entry::work;
  }
  const bool is_method_copy =
      name == run.method_copy(text.substr(text.find('_') + 1, 16)) && name.stem().native().size() > 16;
  const bool is_by_product =
      is_method_copy || is_one_of(name, {run.config, run.log, run.progress, run.next_checkpoint, run.report});
  return is_by_product ? Entry::by_product : Entry::foreign;
}

bool RunLayout::is_run() const {
  return file_starts_with(config, config_heading) ||
         file_starts_with(config, fmt::format("\xEF\xBB\xBF{}", config_heading));
}

void RunLayout::write_config(const Settings& settings) const {
  write_file(config, fmt::format("{}. Repeat it with --config.\n{}", config_heading, format_settings(settings)));
}

fs::path RunLayout::tested_checkpoint() const {
  std::array checkpoints{last_checkpoint, best_checkpoint};
  std::error_code absent;
  if (fs::exists(config, absent) && read_settings(config)["eval_checkpoint_type"] == "best") {
    std::ranges::reverse(checkpoints);
  }
  for (const auto& checkpoint : checkpoints) {
    if (fs::exists(checkpoint, absent)) return checkpoint;
  }
  return {};
}

RunLayout SweepLayout::trial(std::int64_t index) const { return {trials / fmt::format("{:05}", index)}; }

RunLayout SweepLayout::winner(const std::string& cell, std::int64_t index, const std::string& further_seed) const {
  return {winners / cell / fmt::format("{:05}{}{}", index, further_seed.empty() ? "" : seed_mark, further_seed)};
}

std::vector<RunLayout> SweepLayout::winner_runs() const {
  std::vector<RunLayout> runs;
  std::error_code no_folder;
  for (const auto& cell : fs::directory_iterator(winners, no_folder)) {
    for (const auto& run : fs::directory_iterator(cell, no_folder)) runs.push_back({run.path()});
  }
  std::ranges::sort(runs, {}, &RunLayout::folder);
  return runs;
}

fs::path ResultLayout::beside(const char* ending) const {
  auto path = json;
  if (path.extension() == ".json") path.replace_extension();
  return path.concat(ending);
}

bool belongs_to_a_job(const fs::path& path) {
  const RunLayout run{path.parent_path()};
  const SweepLayout sweep{path.parent_path()};
  if (const RepeatsLayout repeats{path.parent_path()}; path == repeats.definition) return repeats.is_repeats();
  const bool is_of_a_run = path != run.report && RunLayout::kind_of(path) != RunLayout::Entry::foreign;
  if (!is_of_a_run && !is_one_of(path, {run.trial_record, sweep.definition, sweep.summary, sweep.table})) return false;
  return run.is_run() || sweep.is_sweep();
}

}  // namespace wsol
