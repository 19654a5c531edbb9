#pragma once

#include <array>

#include "paper_table.hpp"

/// What the table says, whichever form it is written in.
namespace wsol::report {

/// How the first note starts, and the LaTeX, in every release.
inline constexpr std::string_view legend_start = "Scores are in percent";
inline constexpr std::string_view latex_start = "% Needs \\usepackage{booktabs}.\n";

struct CellText {
  /// A line in small type: words, numbers, and words again.
  struct Detail {
    std::string before;
    std::string numbers;
    std::string after;

    std::string text() const { return before + numbers + after; }
  };
  std::string figure;
  std::string deviation;  ///< Over seeds. Empty for one run.
  std::vector<Detail> details;

  std::string deviation_text() const { return deviation.empty() ? "" : " ± " + deviation; }
};

CellText text_of(const PaperTable::Cell& cell, const PaperTable& table);

/// Null where a column has no run.
std::vector<const PaperTable::Cell*> cells_of(const PaperTable& table, const std::string& row);

std::string title_of(const PaperTable::Group& group);

struct Heading {
  std::string text;
  std::size_t columns = 1;
};
/// Three rows: the datasets, then the backbones and the scores, of which the one that varies less comes first.
std::array<std::vector<Heading>, 3> headings_of(const PaperTable& table);

/// The first says how to read the table.
std::vector<std::string> notes_of(const PaperTable& table);

}  // namespace wsol::report
