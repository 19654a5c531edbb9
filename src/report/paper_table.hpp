#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol::report {

/// Methods by dataset, backbone and score.
struct PaperTable {
  struct Cell {
    std::vector<std::string> runs;
    Spread score;                      ///< Over seeds.
    std::optional<Interval> interval;  ///< Over images. Only a headline score and an Extra have intervals.
    std::optional<double> published;
    /// From the column's reference. None for that itself, for the two baselines, and in a column without one.
    std::optional<double> difference;
    std::optional<Interval> difference_interval;  ///< Over images.
    std::optional<Interval> difference_interval_with_seeds;
    std::optional<double> published_difference;
    bool is_best = false;
  };
  struct Column {
    std::string architecture;
    std::string measure;
    std::map<std::string, Cell> cells;  ///< By row.
  };
  /// The results of the same images under the same rule. Only these are ever compared.
  struct Group {
    std::string dataset;
    std::string split;
    std::string metric;
    bool is_official = false;
    std::string remark;  ///< What tells it from another group with the same three names.
    std::vector<Column> columns;
  };

  std::vector<std::string> rows;
  std::vector<Group> groups;
  std::vector<std::string> notes;
  bool has_published_few_shot = false;

  std::string reference;  ///< The method that differences are from.
  bool shows_differences = true;
  bool is_brief = false;  ///< Whether a cell shows only its figure and its deviation.
};

/// Of the runs that have results. Scores the centre baseline where no run is that and the lists can be found.
PaperTable make_paper_table(const std::vector<Run>& runs, const ReportOptions& options);

/// With links that save the other three forms.
std::string as_html(const PaperTable& table);
std::string as_markdown(const PaperTable& table);
/// A line for each cell, in full precision.
std::string as_csv(const PaperTable& table);
/// A tabular for booktabs, which compiles alone too, and then the notes as comments, for a caption.
std::string as_latex(const PaperTable& table);

/// Whether one of those three wrote this text, in any release.
bool is_table_of_methods(std::string_view text);

}  // namespace wsol::report
