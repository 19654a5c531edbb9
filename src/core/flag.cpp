#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

template <typename... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};

std::optional<bool> parse_boolean(std::string_view text) {
  const auto word = lowercase(text);
  if (word == "true" || word == "t" || word == "yes" || word == "y" || word == "1") return true;
  if (word == "false" || word == "f" || word == "no" || word == "n" || word == "0") return false;
  return std::nullopt;
}

}  // namespace

Flag::Flag(std::string name, Target target, std::string help, std::string section, FlagRole role)
    : name_(std::move(name)), target_(target), help_(std::move(help)), section_(std::move(section)), role_(role) {
  default_text_ = default_value_ = value();
}

Flag& Flag::range(double lowest, double highest) {
  lowest_ = lowest;
  highest_ = highest;
  return *this;
}

Flag& Flag::choices(std::vector<std::string> names) {
  choices_ = std::move(names);
  return *this;
}

Flag& Flag::alias(std::string other_name) {
  alias_ = std::move(other_name);
  return *this;
}

Flag& Flag::default_text(std::string text) {
  default_text_ = std::move(text);
  return *this;
}

Flag& Flag::role(FlagRole role) {
  role_ = role;
  return *this;
}

Flag& Flag::known_by_content() {
  is_known_by_content_ = true;
  return *this;
}

Flag& Flag::only_if(std::function<bool()> condition) {
  applies_ = std::move(condition);
  return *this;
}

void Flag::assign(std::string_view text) const {
  const auto refuse = [&](const std::string& expected) {
    return InputError("--{} is '{}'; expected {}", name_, text, expected);
  };
  // `limit` is the greatest magnitude of a whole number, or 0 where fractions are allowed.
  const auto number = [&](std::string_view word, double limit) {
    const auto parsed = parse_number(word);
    const char* kind = limit > 0 ? "a whole number" : "a number";
    if (!parsed || (limit > 0 && *parsed != std::floor(*parsed))) throw refuse(kind);
    if (limit > 0 && std::abs(*parsed) > limit) throw refuse(fmt::format("{} up to {}", kind, limit));
    if (*parsed >= lowest_ && *parsed <= highest_) return *parsed;
    throw refuse(std::isinf(highest_) ? fmt::format("{} of at least {}", kind, lowest_)
                                      : fmt::format("{} from {} to {}", kind, lowest_, highest_));
  };
  constexpr double int_limit = std::numeric_limits<int>::max();
  std::visit(Overloaded{
                 [&](bool* target) {
                   const auto parsed = parse_boolean(text);
                   if (!parsed) throw refuse("TRUE or FALSE");
                   *target = *parsed;
                 },
                 [&](int* target) { *target = static_cast<int>(number(text, int_limit)); },
                 [&](std::int64_t* target) { *target = static_cast<std::int64_t>(number(text, 0x1p53 - 1)); },
                 [&](double* target) { *target = number(text, 0); },
                 [&](std::optional<double>* target) {
                   *target = text.empty() ? std::nullopt : std::optional(number(text, 0));
                 },
                 [&](std::filesystem::path* target) { *target = text; },
                 [&](std::string* target) {
                   const auto choice = std::ranges::find(choices_, lowercase(text), lowercase);
                   if (!choices_.empty() && choice == choices_.end() && !(text.empty() && target->empty())) {
                     throw refuse(fmt::format("one of {}{}", fmt::join(choices_, ", "), suggestion(text, choices_)));
                   }
                   *target = choice == choices_.end() ? text : *choice;
                 },
                 [&](std::vector<int>* target) {
                   target->clear();
                   for (const auto& word : split_words(text)) {
                     target->push_back(static_cast<int>(number(word, int_limit)));
                   }
                 },
                 [&](std::vector<std::string>* target) { *target = split_words(text, ","); },
             },
             target_);
}

std::string Flag::value() const {
  return std::visit(Overloaded{
                        [](bool* target) { return std::string(*target ? "TRUE" : "FALSE"); },
                        [](std::optional<double>* target) { return *target ? fmt::to_string(**target) : ""; },
                        [](std::vector<int>* target) { return fmt::format("{}", fmt::join(*target, " ")); },
                        [](std::vector<std::string>* target) { return fmt::format("{}", fmt::join(*target, ",")); },
                        [](auto* target) { return fmt::format("{}", *target); },
                    },
                    target_);
}

}  // namespace wsol
