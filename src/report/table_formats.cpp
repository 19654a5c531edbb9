#include <fmt/ranges.h>

#include <algorithm>

#include "html.hpp"
#include "paper_table.hpp"
#include "wsol/core/text.hpp"

namespace wsol::report {
namespace {

using Cell = PaperTable::Cell;
using Lines = std::vector<std::string>;

constexpr std::string_view legend =
    "Scores are in percent, and a signed figure is the difference from CAM in its column. Brackets hold 95% "
    "bootstrap intervals over images, paired for differences; they leave out the variation between training runs.";
constexpr std::string_view markdown_start = "| Method |";
constexpr std::string_view latex_start = "% Needs \\usepackage{booktabs}.\n";
constexpr std::string_view csv_columns =
    "dataset,split,official,metric,architecture,method,run,score,low,high,difference,difference_low,difference_high,"
    "published,published_difference";

/// A cell's figure, or one of the lines that stand under it in small type.
struct CellLine {
  std::string numbers;
  std::string word;  ///< Before the numbers, with its space.
  bool is_small = true;

  std::string text() const { return word + numbers; }
};

/// None for a null cell.
std::vector<CellLine> lines_of(const Cell* cell) {
  if (cell == nullptr) return {};
  const bool is_relative = cell->difference.has_value();
  const auto number = [&](double value) {
    return fmt::format(fmt::runtime(is_relative ? "{:+.1f}" : "{:.1f}"), value);
  };
  std::vector<CellLine> lines{{.numbers = number(cell->difference.value_or(cell->score)), .is_small = false}};
  if (const auto& interval = is_relative ? cell->difference_interval : cell->interval) {
    lines.push_back({fmt::format("[{}, {}]", number(interval->low), number(interval->high))});
  }
  if (cell->published) lines.push_back({number(cell->published_difference.value_or(*cell->published)), "paper "});
  return lines;
}

/// Null where a column has no run.
std::vector<const Cell*> cells_of(const PaperTable& table, const std::string& row) {
  std::vector<const Cell*> cells;
  for (const auto& group : table.groups) {
    for (const auto& column : group.columns)
      cells.push_back(column.cells.contains(row) ? &column.cells.at(row) : nullptr);
  }
  return cells;
}

std::string title_of(const PaperTable::Group& group) {
  return fmt::format("{} {}{}", group.dataset, group.split, group.remark.empty() ? "" : " (" + group.remark + ")");
}

Lines notes_of(const PaperTable& table) {
  Lines notes{std::string(legend)};
  const auto has_published = [&](const std::string& row) {
    return std::ranges::any_of(cells_of(table, row), [](const Cell* cell) { return cell && cell->published; });
  };
  if (std::ranges::any_of(table.rows, has_published)) notes.emplace_back("The paper is Choe et al., CVPR 2020.");
  if (table.has_published_few_shot) notes.emplace_back("Few-shot training is not confirmed to be exactly the paper's.");
  Lines unofficial;
  for (const auto& group : table.groups) {
    if (!group.is_official) unofficial.push_back(title_of(group));
  }
  if (!unofficial.empty()) notes.push_back(fmt::format("Not an official split: {}.", fmt::join(unofficial, ", ")));
  notes.insert(notes.end(), table.notes.begin(), table.notes.end());
  return notes;
}

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' '; }

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|&~$#").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += is_control(letter) ? ' ' : letter;
  }
  return escaped;
}

std::string escape_latex(std::string_view text) {
  static const std::map<char, std::string_view> commands{{'\\', "\\textbackslash{}"},
                                                         {'~', "\\textasciitilde{}"},
                                                         {'^', "\\textasciicircum{}"},
                                                         {'<', "\\textless{}"},
                                                         {'>', "\\textgreater{}"},
                                                         {'|', "\\textbar{}"},
                                                         {'[', "{[}"},
                                                         {'*', "{*}"},
                                                         {'-', "-{}"}};
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&%$#_{}").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += commands.contains(letter) ? commands.at(letter) : std::string(1, is_control(letter) ? ' ' : letter);
  }
  return escaped;
}

std::string html_cell(const Cell* cell) {
  if (cell == nullptr) return "<td></td>";
  const auto interval = cell->difference_interval.value_or(Interval());
  const auto* verdict = interval.low > 0 ? "better" : interval.high < 0 ? "worse" : "";
  auto html = fmt::format("<td class='{}' title='{}: {:.2f}'>", verdict, html::escape(cell->run), cell->score);
  for (const auto& line : lines_of(cell)) html += line.is_small ? "<small>" + line.text() + "</small>" : line.text();
  return html + "</td>";
}

std::string markdown_cell(const Cell* cell) {
  std::string text;
  for (const auto& line : lines_of(cell)) text += (text.empty() ? "" : " ") + line.text();
  return text;
}

std::string latex_cell(const Cell* cell) {
  if (cell == nullptr) return "";
  Lines lines;
  for (const auto& line : lines_of(cell)) {
    lines.push_back(fmt::format("{{{}{}${}$}}", line.is_small ? "\\scriptsize " : "", line.word, line.numbers));
  }
  return fmt::format("\\begin{{tabular}}[t]{{@{{}}c@{{}}}}{}\\end{{tabular}}", fmt::join(lines, "\\\\"));
}

}  // namespace

std::string as_html(const PaperTable& table) {
  std::string groups;
  std::string columns;
  for (const auto& group : table.groups) {
    groups += fmt::format("<th colspan='{}'>{}<small>{}</small></th>", group.columns.size(),
                          html::escape(title_of(group)), html::escape(group.metric));
    for (const auto& column : group.columns) columns += "<th>" + html::escape(column.architecture) + "</th>";
  }
  auto html = fmt::format(
      "<div class='scroll'><table id='paper'><thead><tr><th class='text' rowspan='2'>Method</th>{}</tr><tr>{}</tr>"
      "</thead><tbody>\n",
      groups, columns);
  for (const auto& row : table.rows) {
    html += "<tr><th class='text'>" + html::escape(row) + "</th>";
    for (const auto* cell : cells_of(table, row)) html += html_cell(cell);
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
  return html + fmt::format("<p>A difference is coloured if its interval leaves out 0. Save as {}, {} or {}.</p>\n",
                            link("Markdown", "table.md", as_markdown(table)), link("CSV", "table.csv", as_csv(table)),
                            link("LaTeX", "table.tex", as_latex(table)));
}

std::string as_markdown(const PaperTable& table) {
  std::string text(markdown_start);
  std::string rule = "|---|";
  for (const auto& group : table.groups) {
    for (const auto& column : group.columns) {
      const auto backbone = column.architecture.empty() ? "" : column.architecture + " ";
      text += escape_markdown(fmt::format(" {}, {}{} ", title_of(group), backbone, group.metric)) + "|";
      rule += "---|";
    }
  }
  text += "\n" + rule + "\n";
  for (const auto& row : table.rows) {
    text += "| " + escape_markdown(row) + " |";
    for (const auto* cell : cells_of(table, row)) text += fmt::format(" {} |", markdown_cell(cell));
    text += '\n';
  }
  for (const auto& note : notes_of(table)) text += "\n" + escape_markdown(note) + "\n";
  return text;
}

std::string as_csv(const PaperTable& table) {
  auto text = csv_line(split_words(csv_columns));
  for (const auto& group : table.groups) {
    for (const auto& column : group.columns) {
      for (const auto& row : table.rows) {
        if (!column.cells.contains(row)) continue;
        const auto& cell = column.cells.at(row);
        Lines fields{group.dataset, group.split,         group.is_official ? "TRUE" : "FALSE",
                     group.metric,  column.architecture, row,
                     cell.run};
        const auto add = [&](std::optional<double> value, const std::optional<Interval>& interval) {
          fields.push_back(value ? fmt::to_string(*value) : "");
          fields.push_back(interval ? fmt::to_string(interval->low) : "");
          fields.push_back(interval ? fmt::to_string(interval->high) : "");
        };
        add(cell.score, cell.interval);
        add(cell.difference, cell.difference_interval);
        for (const auto value : {cell.published, cell.published_difference}) {
          fields.push_back(value ? fmt::format("{:.1f}", *value) : "");
        }
        text += csv_line(fields);
      }
    }
  }
  return text;
}

std::string as_latex(const PaperTable& table) {
  std::string titles;
  std::string metrics;
  std::string rules;
  std::string columns;
  std::size_t width = 0;
  for (const auto& group : table.groups) {
    const auto span = group.columns.size();
    titles += fmt::format(" & \\multicolumn{{{}}}{{c}}{{{}}}", span, escape_latex(title_of(group)));
    metrics += fmt::format(" & \\multicolumn{{{}}}{{c}}{{{}}}", span, escape_latex(group.metric));
    rules += fmt::format("\\cmidrule(lr){{{}-{}}}", width + 2, width + span + 1);
    for (const auto& column : group.columns) columns += " & " + escape_latex(column.architecture);
    width += span;
  }
  auto text = fmt::format(
      "{}\\begin{{tabular}}{{l{}}}\n\\toprule\n{} \\\\\n{} \\\\\n{}\nMethod{} \\\\\n"
      "\\midrule\n",
      latex_start, std::string(width, 'c'), titles, metrics, rules, columns);
  for (const auto& row : table.rows) {
    text += "{" + escape_latex(row) + "}";
    for (const auto* cell : cells_of(table, row)) text += " & " + latex_cell(cell);
    text += " \\\\\n";
  }
  text += "\\bottomrule\n\\end{tabular}\n";
  for (const auto& note : notes_of(table)) text += "% " + escape_latex(note) + "\n";
  return text;
}

bool is_table_of_methods(std::string_view text) {
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return text.starts_with(csv_columns) || (text.starts_with(markdown_start) && holds(legend)) ||
         (text.starts_with(latex_start) && holds(escape_latex(legend)));
}

}  // namespace wsol::report
