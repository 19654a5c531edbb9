#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run.hpp"
#include "wsol/eval/compare.hpp"

namespace wsol::report {

/// Methods by dataset and backbone.
struct PaperTable {
  struct Cell {
    std::string run;
    double score = 0;
    std::optional<Interval> interval;
    std::optional<double> published;
    /// From the column's CAM. None for CAM itself, for the two baselines, and in a column without CAM.
    std::optional<double> difference;
    std::optional<Interval> difference_interval;
    std::optional<double> published_difference;
  };
  struct Column {
    std::string architecture;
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
};

/// Of the runs that have results. Scores the centre baseline where no run is that and the lists can be found.
PaperTable make_paper_table(const std::vector<Run>& runs, const ReportOptions& options);

/// With links that save the other three forms.
std::string as_html(const PaperTable& table);
std::string as_markdown(const PaperTable& table);
/// A line for each cell, in full precision.
std::string as_csv(const PaperTable& table);
/// A tabular that needs booktabs, then the notes as comments, for a caption.
std::string as_latex(const PaperTable& table);

/// Whether one of those three wrote this text, in any release.
bool is_table_of_methods(std::string_view text);

}  // namespace wsol::report
