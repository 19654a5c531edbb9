#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "wsol/core/error.hpp"

namespace wsol::listing {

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
  /// An error that ends with what was passed over, since that is often its cause.
  InputError refusal(std::string_view cause) const {
    return InputError("no lists were written: {}{}{}", cause, empty() ? "" : "\nPassed over:", format());
  }

 private:
  struct Tally {
    std::int64_t count = 0;
    std::string example;
  };
  std::map<std::string, Tally> by_cause_;
};

}  // namespace wsol::listing
