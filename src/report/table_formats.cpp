#include <fmt/ranges.h>

#include "html.hpp"
#include "table_layout.hpp"
#include "wsol/core/text.hpp"

namespace wsol::report {
namespace {

constexpr std::string_view markdown_start = "| Method |";
/// Every release starts with these, since scripts may read them by their places.
constexpr std::string_view first_csv_columns =
    "dataset,split,official,metric,architecture,method,run,score,low,high,difference,difference_low,difference_high,"
    "published,published_difference";
constexpr std::string_view further_csv_columns =
    "seeds,seed_deviation,difference_low_with_seeds,difference_high_with_seeds,best";

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|&~$#").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return escaped;
}

std::string html_cell(const PaperTable::Cell* cell, const PaperTable& table) {
  if (cell == nullptr) return "<td></td>";
  const auto interval = cell->difference_interval_with_seeds.value_or(Interval());
  const auto* verdict = interval.low > 0 ? "better" : interval.high < 0 ? "worse" : "";
  const auto text = text_of(*cell, table);
  auto html = fmt::format("<td class='{}' title='{}: {:.2f}'>{}{}", verdict,
                          html::escape(fmt::format("{}", fmt::join(cell->runs, ", "))), cell->score.mean,
                          cell->is_best ? "<b>" + text.figure + "</b>" : text.figure, text.deviation_text());
  for (const auto& detail : text.details) html += "<small>" + detail.text() + "</small>";
  return html + "</td>";
}

std::string markdown_cell(const PaperTable::Cell* cell, const PaperTable& table) {
  if (cell == nullptr) return "";
  const auto text = text_of(*cell, table);
  auto markdown = (cell->is_best ? "**" + text.figure + "**" : text.figure) + text.deviation_text();
  for (const auto& detail : text.details) markdown += " " + detail.text();
  return markdown;
}

/// From `run` on.
std::vector<std::string> csv_fields(const PaperTable::Cell& cell) {
  std::vector fields{fmt::format("{}", fmt::join(cell.runs, "; "))};
  const auto add = [&](std::optional<double> value) { fields.push_back(value ? fmt::to_string(*value) : ""); };
  const auto add_ends = [&](const std::optional<Interval>& interval) {
    add(interval ? std::optional(interval->low) : std::nullopt);
    add(interval ? std::optional(interval->high) : std::nullopt);
  };
  add(cell.score.mean);
  add_ends(cell.interval);
  add(cell.difference);
  add_ends(cell.difference_interval);
  for (const auto value : {cell.published, cell.published_difference})
    fields.push_back(value ? fmt::format("{:.1f}", *value) : "");
  add(cell.score.count);
  add(cell.score.deviation);
  add_ends(cell.difference_interval_with_seeds);
  fields.emplace_back(cell.is_best ? "TRUE" : "FALSE");
  return fields;
}

}  // namespace

std::string as_html(const PaperTable& table) {
  std::string html = "<div class='scroll'><table id='paper'><thead>";
  const auto headings = headings_of(table);
  for (const auto& row : headings) {
    html += &row == &headings.front() ? "<tr><th class='text' rowspan='3'>Method</th>" : "<tr>";
    for (const auto& [text, columns] : row)
      html += fmt::format("<th colspan='{}'>{}</th>", columns, html::escape(text));
    html += "</tr>";
  }
  html += "</thead><tbody>\n";
  for (const auto& row : table.rows) {
    html += "<tr><th class='text'>" + html::escape(row) + "</th>";
    for (const auto* cell : cells_of(table, row)) html += html_cell(cell, table);
    html += "</tr>\n";
  }
  html += "</tbody></table></div>\n";
  const auto notes = notes_of(table);
  std::string details;
  for (const auto& note : std::span(notes).subspan(1)) details += html::paragraph(note);
  html += html::paragraph(notes.front());
  // The paper's whole table has a note for each of its winners.
  html += notes.size() > 8 ? html::folded(fmt::format("{} notes", notes.size() - 1), details) : details;
  const auto link = [](const char* name, const char* file, const std::string& text) {
    return fmt::format("<a download='{}' href='{}'>{}</a>", file, html::data_url("text/plain", text), name);
  };
  return html + fmt::format(
                    "<p>A figure is coloured if its difference from {} is more than images and seeds explain. Save as "
                    "{}, {} or {}.</p>\n",
                    html::escape(table.reference), link("Markdown", "table.md", as_markdown(table)),
                    link("CSV", "table.csv", as_csv(table)), link("LaTeX", "table.tex", as_latex(table)));
}

std::string as_markdown(const PaperTable& table) {
  std::string text(markdown_start);
  std::string rule = "|---|";
  for (const auto& group : table.groups) {
    for (const auto& column : group.columns) {
      const auto backbone = column.architecture.empty() ? "" : column.architecture + " ";
      text += escape_markdown(fmt::format(" {}, {}{} ", title_of(group), backbone, column.measure)) + "|";
      rule += "---|";
    }
  }
  text += "\n" + rule + "\n";
  for (const auto& row : table.rows) {
    text += "| " + escape_markdown(row) + " |";
    for (const auto* cell : cells_of(table, row)) text += fmt::format(" {} |", markdown_cell(cell, table));
    text += '\n';
  }
  for (const auto& note : notes_of(table)) text += "\n" + escape_markdown(note) + "\n";
  return text;
}

std::string as_csv(const PaperTable& table) {
  auto text = fmt::format("{},{}\n", first_csv_columns, further_csv_columns);
  for (const auto& group : table.groups) {
    for (const auto& column : group.columns) {
      for (const auto& row : table.rows) {
        if (!column.cells.contains(row)) continue;
        auto fields = csv_fields(column.cells.at(row));
        fields.insert(fields.begin(), {group.dataset, group.split, group.is_official ? "TRUE" : "FALSE", column.measure,
                                       column.architecture, row});
        text += csv_line(fields);
      }
    }
  }
  return text;
}

bool is_table_of_methods(std::string_view text) {
  const bool has_legend = text.find(legend_start) != std::string_view::npos;
  return text.starts_with(first_csv_columns) ||
         (has_legend && (text.starts_with(markdown_start) || text.starts_with(latex_start)));
}

}  // namespace wsol::report
