#include <fmt/ranges.h>

#include <algorithm>

#include "table_layout.hpp"
#include "wsol/core/text.hpp"

namespace wsol::report {
namespace {

/// What would be markup, a ligature or an optional argument, and the symbols in methods' names that pdfLaTeX lacks.
const std::map<std::string, std::string>& latex_spellings() {
  static const auto spellings = [] {
    std::map<std::string, std::string> all{{"\\", "\\textbackslash{}"},
                                           {"~", "\\textasciitilde{}"},
                                           {"^", "\\textasciicircum{}"},
                                           {"<", "\\textless{}"},
                                           {">", "\\textgreater{}"},
                                           {"|", "\\textbar{}"},
                                           {"[", "{[}"},
                                           {"*", "{*}"},
                                           {"-", "-{}"},
                                           {"`", "{}`"}};
    for (const char letter : std::string_view("&%$#_{}")) all[{letter}] = {'\\', letter};
    const auto symbols = split_words(
        "α alpha β beta γ gamma δ delta ε epsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu ν nu ξ xi π pi ρ "
        "rho "
        "σ sigma τ tau υ upsilon φ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ "
        "Psi "
        "Ω Omega ≤ leq ≥ geq ≈ approx ∞ infty");
    for (std::size_t i = 0; i < symbols.size(); i += 2) all[symbols[i]] = fmt::format("$\\{}$", symbols[i + 1]);
    return all;
  }();
  return spellings;
}

std::string escape_latex(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto special =
        std::ranges::find_if(latex_spellings(), [&](const auto& entry) { return text.starts_with(entry.first); });
    if (special != latex_spellings().end()) {
      escaped += special->second;
      text.remove_prefix(special->first.size());
    } else {
      escaped += static_cast<unsigned char>(text.front()) < ' ' ? ' ' : text.front();
      text.remove_prefix(1);
    }
  }
  return escaped;
}

std::string latex_cell(const PaperTable::Cell* cell, const PaperTable& table) {
  if (cell == nullptr) return "";
  const auto text = text_of(*cell, table);
  std::vector lines{fmt::format("{{${}{}$}}", cell->is_best ? "\\mathbf{" + text.figure + "}" : text.figure,
                                text.deviation.empty() ? "" : " \\pm " + text.deviation)};
  if (text.details.empty()) return lines.front();
  for (const auto& [before, numbers, after] : text.details) {
    lines.push_back(fmt::format("{{\\scriptsize {}${}${}}}", before, numbers, after));
  }
  return fmt::format("\\begin{{tabular}}[t]{{@{{}}c@{{}}}}{}\\end{{tabular}}", fmt::join(lines, "\\\\"));
}

std::string latex_headings(const PaperTable& table) {
  const auto rows = headings_of(table);
  std::string text;
  for (const auto& row : rows) {
    if (&row == &rows.back()) text += "Method";
    for (const auto& heading : row) {
      text += fmt::format(" & \\multicolumn{{{}}}{{c}}{{{}}}", heading.columns, escape_latex(heading.text));
    }
    text += " \\\\\n";
    if (&row != &rows[1]) continue;
    std::size_t last = 1;
    for (const auto& heading : row) {
      text += fmt::format("\\cmidrule(lr){{{}-{}}}", last + 1, last + heading.columns);
      last += heading.columns;
    }
    text += '\n';
  }
  return text;
}

/// LaTeX makes \@nodocument the same as \relax once a document has begun, so the file can tell whether it is in one.
std::string latex_opening(std::size_t columns, std::size_t rows) {
  const auto centimetres = [](std::size_t count, std::size_t each) {
    return std::min<std::size_t>(16 + (count * each), 500);
  };
  return fmt::format(R"({}% Put it in a paper with \input, or compile it alone.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\wsolbegin{{}}\def\wsolend{{}}\else
\def\wsolbegin{{\documentclass{{article}}\usepackage{{booktabs}}%
\usepackage[paperwidth={}cm,paperheight={}cm,margin=1cm]{{geometry}}\pagestyle{{empty}}\begin{{document}}}}%
\def\wsolend{{\end{{document}}}}\fi\wsolbegin
)",
                     latex_start, centimetres(columns, 3), centimetres(rows, 2));
}

}  // namespace

std::string as_latex(const PaperTable& table) {
  const auto columns = headings_of(table).back().size();
  auto text = fmt::format("{}\\begin{{tabular}}{{l{}}}\n\\toprule\n{}\\midrule\n",
                          latex_opening(columns, table.rows.size()), std::string(columns, 'c'), latex_headings(table));
  for (const auto& row : table.rows) {
    if (!table.is_brief && &row != &table.rows.front()) text += "\\addlinespace\n";
    text += "{" + escape_latex(row) + "}";
    for (const auto* cell : cells_of(table, row)) text += " & " + latex_cell(cell, table);
    text += " \\\\\n";
  }
  text += "\\bottomrule\n\\end{tabular}\\wsolend\n";
  for (const auto& note : notes_of(table)) text += "% " + escape_latex(note) + "\n";
  return text;
}

}  // namespace wsol::report
