#pragma once

#include <optional>
#include <string>

#include "wsol/metrics/result.hpp"

namespace wsol::report {

/// A score that a table can have a column for.
class Measure {
 public:
  /// `word` is a value of --columns. An unknown one is an InputError.
  explicit Measure(const std::string& word);

  const std::string& word() const { return word_; }
  /// None if the result lacks it.
  std::optional<double> of(const Result& result) const;
  /// Whether it is this result's headline score, which alone has published figures.
  bool is_headline_of(const Result& result) const;
  /// Besides the headline score, only these have intervals.
  std::optional<Extra> extra() const { return find_extra(score_name_); }
  std::string title_for(const Result& result) const;

 private:
  std::string word_;
  std::string score_name_;  ///< In Result::scores, if it is there.
};

}  // namespace wsol::report
