#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace wsol {

/// What was passed over in making lists, counted by cause.
class Omissions {
 public:
  /// `cause` is plural, such as "boxes that are empty". The first example of each is kept.
  void add(const std::string& cause, const std::string& example) {
    auto& tally = by_cause_[cause];
    if (tally.count++ == 0) tally.example = example;
  }

  bool empty() const { return by_cause_.empty(); }
  /// An indented line for each cause, each after a line break.
  std::string format() const {
    std::string text;
    for (const auto& [cause, tally] : by_cause_) {
      text += "\n  " + cause + ": " + std::to_string(tally.count) + ", such as " + tally.example;
    }
    return text;
  }

 private:
  struct Tally {
    std::int64_t count = 0;
    std::string example;
  };
  std::map<std::string, Tally> by_cause_;
};

}  // namespace wsol
