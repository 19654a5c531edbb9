#include "table_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace wsol::report {
namespace {

bool any_cell(const PaperTable& table, const auto& holds) {
  return std::ranges::any_of(table.rows, [&](const std::string& row) {
    return std::ranges::any_of(cells_of(table, row), [&](const auto* cell) { return cell != nullptr && holds(*cell); });
  });
}

std::string legend_of(const PaperTable& table) {
  std::string legend(legend_start);
  if (table.shows_differences && any_cell(table, [](const auto& cell) { return cell.difference.has_value(); })) {
    legend += fmt::format(", and a signed figure is the difference from {} in its column", table.reference);
  }
  legend += '.';
  if (any_cell(table, [](const auto& cell) { return cell.is_best; })) {
    legend += " The best method of each column is in bold; baselines do not compete.";
  }
  std::set<int> counts;
  any_cell(table, [&](const auto& cell) {
    if (cell.score.count > 1) counts.insert(cell.score.count);
    return false;
  });
  if (!counts.empty()) {
    legend +=
        fmt::format(" A figure with ± is the mean and sample deviation over {} seeds.", fmt::join(counts, " or "));
  }
  if (table.is_brief) return legend;
  return legend +
         " Brackets hold 95% bootstrap intervals over images, paired for differences; they leave out the variation "
         "between training runs.";
}

}  // namespace

CellText text_of(const PaperTable::Cell& cell, const PaperTable& table) {
  const bool is_relative = table.shows_differences && cell.difference;
  const auto number = [&](double value) {
    return fmt::format(fmt::runtime(is_relative ? "{:+.1f}" : "{:.1f}"), value);
  };
  CellText text{number(is_relative ? *cell.difference : cell.score.mean)};
  if (cell.score.deviation) text.deviation = fmt::format("{:.1f}", *cell.score.deviation);
  if (table.is_brief) return text;
  if (cell.score.count > 1) text.details.push_back({"(", fmt::to_string(cell.score.count), " seeds)"});
  if (const auto& interval = is_relative ? cell.difference_interval : cell.interval) {
    text.details.push_back({.numbers = fmt::format("[{}, {}]", number(interval->low), number(interval->high))});
  }
  if (const auto& published = is_relative ? cell.published_difference : cell.published) {
    text.details.push_back({"paper ", number(*published)});
  }
  return text;
}

std::vector<const PaperTable::Cell*> cells_of(const PaperTable& table, const std::string& row) {
  std::vector<const PaperTable::Cell*> cells;
  for (const auto& group : table.groups) {
    for (const auto& column : group.columns)
      cells.push_back(column.cells.contains(row) ? &column.cells.at(row) : nullptr);
  }
  return cells;
}

std::string title_of(const PaperTable::Group& group) {
  return fmt::format("{} {}{}", group.dataset, group.split, group.remark.empty() ? "" : " (" + group.remark + ")");
}

std::array<std::vector<Heading>, 3> headings_of(const PaperTable& table) {
  const bool has_one_measure = std::ranges::all_of(table.groups, [](const auto& group) {
    return std::ranges::count(group.columns, group.columns.front().measure, &PaperTable::Column::measure) ==
           std::ssize(group.columns);
  });
  std::array<std::vector<Heading>, 3> rows;
  for (const auto& group : table.groups) {
    rows[0].push_back({title_of(group), group.columns.size()});
    for (const auto& column : group.columns) {
      const auto& upper = has_one_measure ? column.measure : column.architecture;
      if (&column != &group.columns.front() && rows[1].back().text == upper) {
        ++rows[1].back().columns;
      } else {
        rows[1].push_back({upper});
      }
      rows[2].push_back({has_one_measure ? column.architecture : column.measure});
    }
  }
  return rows;
}

std::vector<std::string> notes_of(const PaperTable& table) {
  std::vector notes{legend_of(table)};
  if (!table.is_brief && any_cell(table, [](const auto& cell) { return cell.published.has_value(); })) {
    notes.emplace_back("The paper is Choe et al., CVPR 2020.");
    if (table.has_published_few_shot)
      notes.emplace_back("Few-shot training is not confirmed to be exactly the paper's.");
  }
  std::vector<std::string> unofficial;
  for (const auto& group : table.groups) {
    if (!group.is_official) unofficial.push_back(title_of(group));
  }
  if (!unofficial.empty()) notes.push_back(fmt::format("Not an official split: {}.", fmt::join(unofficial, ", ")));
  notes.insert(notes.end(), table.notes.begin(), table.notes.end());
  return notes;
}

}  // namespace wsol::report
