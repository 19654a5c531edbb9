#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "html.hpp"
#include "plot.hpp"
#include "sections.hpp"
#include "wsol/core/text.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol::report {
namespace {

using html::Row;
using Trials = std::vector<const TrialSummary*>;

std::int64_t count(const Trials& trials, TrialStatus status) {
  return std::ranges::count(trials, status, &TrialSummary::status);
}

/// Of the trials to which the rule can apply.
struct Convergence {
  std::int64_t failed;
  std::int64_t ended;

  explicit Convergence(const Trials& trials)
      : failed(std::ranges::count_if(trials, &TrialSummary::failed_to_converge)),
        ended(count(trials, TrialStatus::finished) + count(trials, TrialStatus::diverged)) {}
  std::string percent() const { return ended == 0 ? "" : fmt::format("{:.1f}", 100.0 * failed / ended); }
};

/// Each hyperparameter's distinct values.
std::map<std::string, std::set<std::string>> values_of(const Trials& trials) {
  std::map<std::string, std::set<std::string>> values;
  for (const auto* trial : trials) {
    for (const auto& [name, value] : trial->varied) values[name].insert(value);
  }
  return values;
}

std::string plot_against(const std::string& name, const std::set<std::string>& values, const Trials& trials) {
  std::vector<double> numbers;
  for (const auto& value : values) {
    if (const auto number = parse_number(value)) numbers.push_back(*number);
  }
  Plot plot{name, {.title = name}, {.title = "val localization, %"}};
  if (numbers.size() < values.size()) plot.x.categories.assign(values.begin(), values.end());
  plot.x.is_logarithmic = plot.x.categories.empty() && suits_logarithm(numbers);
  plot.series = {{"stopped by halving", "#aab2bd", Mark::dots},
                 {"loss above 2", palette[4], Mark::dots},
                 {"converged", palette[0], Mark::dots},
                 {"diverged", palette[1], Mark::rug},
                 {"winner", palette[2], Mark::large_dots}};
  for (const auto* trial : trials) {
    const auto value = trial->varied.find(name);
    const bool has_score =
        trial->localization && (trial->status == TrialStatus::finished || trial->status == TrialStatus::halved);
    if (value == trial->varied.end() || (!has_score && trial->status != TrialStatus::diverged)) continue;
    const auto& names = plot.x.categories;
    // Trials of one category are spread a little, so that they do not hide each other.
    const double x = names.empty() ? *parse_number(value->second)
                                   : (std::ranges::lower_bound(names, value->second) - names.begin()) +
                                         (0.02 * ((trial->index * 7 % 17) - 8));
    const int kind = trial->is_winner                       ? 4
                     : !has_score                           ? 3
                     : trial->status == TrialStatus::halved ? 0
                     : trial->failed_to_converge()          ? 1
                                                            : 2;
    plot.series[kind].points.push_back({x, trial->localization.value_or(0)});
  }
  return draw(plot);
}

std::string shortened(const std::string& value) {
  const auto number = parse_number(value);
  return number && value.find('.') != std::string::npos ? fmt::format("{:.4g}", *number) : value;
}

std::string trials_table(Trials trials) {
  std::ranges::stable_sort(trials, std::greater(), [](const TrialSummary* trial) {
    return std::tuple(trial->is_winner, trial->status == TrialStatus::finished, trial->localization);
  });
  const auto varied = values_of(trials);
  std::vector<Row> rows{{"Trial", "Dataset, backbone, method", "Status", "Epochs", "Val localization", "Loss"}};
  for (const auto& [name, values] : varied) rows[0].push_back(name);
  for (const auto* trial : trials) {
    auto status = trial->status == TrialStatus::finished && trial->failed_to_converge() ? "did not converge"
                                                                                        : name_of(trial->status);
    if (trial->is_winner) status += ", winner";
    Row row{std::to_string(trial->index),
            trial->cell,
            status,
            std::to_string(trial->epochs),
            figure(trial->localization),
            trial->loss ? fmt::format("{:.4g}", *trial->loss) : ""};
    for (const auto& [name, values] : varied) {
      row.push_back(trial->varied.contains(name) ? shortened(trial->varied.at(name)) : "");
    }
    rows.push_back(std::move(row));
  }
  return html::paragraph("Click a heading to sort. trials.csv has the values in full.") +
         html::table("trials", rows, 4);
}

}  // namespace

std::string sweep_sections(const SweepSummary& sweep) {
  Trials all;
  std::map<std::string, Trials> cells;
  for (const auto& trial : sweep.trials) {
    all.push_back(&trial);
    cells[trial.cell].push_back(&trial);
  }
  const Convergence overall(all);
  std::vector<html::Headline> figures{
      {"Trials", std::to_string(all.size()), fmt::format("{} finished", count(all, TrialStatus::finished))},
      {"Did not converge", overall.ended == 0 ? "–" : overall.percent() + "%",
       fmt::format("{} of {} that ended: diverged, or loss above 2", overall.failed, overall.ended)}};
  for (const auto& [status, name] :
       {std::pair{TrialStatus::halved, "Stopped by halving"}, std::pair{TrialStatus::out_of_memory, "Out of memory"},
        std::pair{TrialStatus::pending, "Pending"}}) {
    if (count(all, status) > 0) figures.push_back({name, std::to_string(count(all, status)), "not in that share"});
  }

  std::vector<Row> rows{
      {"Dataset, backbone, method", "Trials", "Ended", "Did not converge, %", "Winner", "Its val localization"}};
  std::string plots;
  for (const auto& [cell, trials] : cells) {
    const Convergence own(trials);
    rows.push_back({cell, std::to_string(trials.size()), std::to_string(own.ended), own.percent(), "", ""});
    std::vector<double> scores;  // Of the winner's seeds.
    for (const auto* trial : trials) {
      if (!trial->is_winner || !trial->localization) continue;
      rows.back()[4] += (scores.empty() ? "" : ", ") + std::to_string(trial->index);
      scores.push_back(*trial->localization);
    }
    if (!scores.empty()) rows.back()[5] = figure(spread_of(scores).mean);
    std::string own_plots;
    for (const auto& [name, values] : values_of(trials)) {
      if (values.size() > 1) own_plots += plot_against(name, values, trials);
    }
    if (!own_plots.empty()) plots += html::folded(cell, html::grid(own_plots), cells.size() <= 6);
  }
  return html::headlines(figures) + (cells.size() > 1 ? html::table("cells", rows, 3) : "") +
         html::section("Score against each hyperparameter", plots) + html::section("Trials", trials_table(all));
}

}  // namespace wsol::report
