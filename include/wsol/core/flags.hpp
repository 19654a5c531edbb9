#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wsol/core/settings.hpp"

namespace wsol {

/// One flag, bound to the variable that receives its value. The variable's value when it is bound is the default.
class Flag {
 public:
  using Target = std::variant<bool*, int*, std::int64_t*, double*, std::optional<double>*, std::string*,
                              std::filesystem::path*, std::vector<int>*, std::vector<std::string>*>;

  Flag(std::string name, Target target, std::string help, std::string section);

  /// Both ends are allowed. Applies to each member of a list.
  Flag& range(double lowest, double highest = std::numeric_limits<double>::infinity());
  /// Matched ignoring case.
  Flag& choices(std::vector<std::string> names);
  Flag& alias(std::string other_name);
  /// What --help shows in place of the bound value, such as "the dataset's preset".
  Flag& default_text(std::string text);

 private:
  friend class Flags;
  void assign(std::string_view text) const;
  std::string value() const;

  std::string name_;
  Target target_;
  std::string help_;
  std::string section_;
  std::string alias_;
  std::string default_text_;
  std::vector<std::string> choices_;
  double lowest_ = -std::numeric_limits<double>::infinity();
  double highest_ = std::numeric_limits<double>::infinity();
};

/// A command's flags, spelt as the reference spells them: `--name value` or `--name=value`, booleans as
/// TRUE/false/yes/1 or bare, lists as `--name 30 50 70`. A list of texts is
/// also split at commas. Every fault is an InputError.
class Flags {
 public:
  /// The heading in --help of the flags added next.
  void section(std::string title) { section_ = std::move(title); }
  /// `target` must outlive this object.
  Flag& add(std::string name, Flag::Target target, std::string help);

  /// The flags on a command line, under their main names, not yet applied. Words that belong to no flag go to
  /// `positional`, and are an error without it.
  Settings parse(std::span<const std::string> arguments, std::vector<std::string>* positional = nullptr) const;
  /// `settings` under their main names. Errors name `origin`, a file.
  Settings canonical(const Settings& settings, std::string_view origin) const;
  /// Checks each value and stores it in its variable.
  void apply(const Settings& settings) const;
  /// The variables' values now, in a form that `apply` reads back exactly.
  Settings values() const;

  std::string help() const;

 private:
  const Flag& find(std::string_view name) const;

  std::deque<Flag> flags_;
  std::string section_;
};

/// Whether the arguments hold --help or -h.
bool wants_help(std::span<const std::string> arguments);

}  // namespace wsol
