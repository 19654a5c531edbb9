#pragma once

#include <algorithm>

#include "run.hpp"
#include "wsol/metrics/experiment.hpp"

namespace wsol::report {

using Runs = std::vector<const Run*>;

/// A row of a table, or a column or a curve of a figure: the finished runs that differ only in their seed.
struct Entry {
  std::string method;  ///< Its --name, or else the paper's name for its method, with its extractor; and its stage if
                       ///< unfinished.
  std::string name;    ///< `method`, and in brackets what tells it from other entries of that method.
  Runs runs;
  std::string remark;  ///< Its runs and all that tells it apart, if `name` has brackets.

  const Run& first() const { return *runs.front(); }
  Repeats results() const;
  /// The few-shot baseline, which trains on the truth, or the centre. These compete with no method.
  bool is_baseline() const;
  /// Whether the paper has a row for exactly this method.
  bool is_as_in_paper() const;
  /// The paper's methods in its order, then the others, then the baselines.
  std::ptrdiff_t place() const;
};

/// In the order in which they first come. Every run must have a result.
std::vector<Entry> make_entries(const Runs& runs);

/// The runs that have results, parted into those of the same images and truth under the same metric. Only such are
/// ever compared. The benchmark's datasets come first.
std::vector<Runs> comparable_runs(const std::vector<Run>& runs);

/// The runs that have each key, in the order in which the keys first come.
std::vector<Runs> partition(const Runs& runs, const auto& key_of) {
  std::vector<Runs> parts;
  for (const auto* run : runs) {
    auto part = std::ranges::find(parts, key_of(run), [&](const Runs& other) { return key_of(other.front()); });
    (part == parts.end() ? parts.emplace_back() : *part).push_back(run);
  }
  return parts;
}

}  // namespace wsol::report
