#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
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

  Flag(std::string name, Target target, std::string help, std::string section, FlagRole role);

  /// Both ends are allowed. Applies to each member of a list.
  Flag& range(double lowest, double highest = std::numeric_limits<double>::infinity());
  /// Matched ignoring case.
  Flag& choices(std::vector<std::string> names);
  Flag& alias(std::string other_name);
  /// What --help shows in place of the bound value, such as "the dataset's preset".
  Flag& default_text(std::string text);
  /// In place of its section's.
  Flag& role(FlagRole role);
  /// Records hold what it leads to, such as a file's content, in place of its value.
  Flag& known_by_content();
  /// It has no effect, and is not stored, while `condition` is false.
  Flag& only_if(std::function<bool()> condition);

 private:
  friend class Flags;
  void assign(std::string_view text) const;
  std::string value() const;

  std::string name_;
  Target target_;
  std::string help_;
  std::string section_;
  FlagRole role_;
  bool is_known_by_content_ = false;
  std::function<bool()> applies_ = [] { return true; };
  std::string alias_;
  std::string default_value_;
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
  /// The heading in --help of the flags added next, and their role.
  void section(std::string title, FlagRole role = FlagRole::experiment);
  /// `target` must outlive this object.
  Flag& add(std::string name, Flag::Target target, std::string help);

  /// The flags on a command line, under their main names, not yet applied. Words that belong to no flag go to
  /// `positional`, and are an error without it.
  Settings parse(std::span<const std::string> arguments, std::vector<std::string>* positional = nullptr) const;
  /// `settings` under their main names. Errors name `origin`, a file.
  Settings canonical(const Settings& settings, std::string_view origin) const;
  /// Checks each value and stores it in its variable.
  void apply(const Settings& settings) const;
  /// As `apply`, passing over the names that are not flags here.
  void apply_known(const Settings& settings) const;
  /// The variables' values now, in a form that `apply` reads back exactly.
  Settings values() const;
  /// Those of the flags that have an effect now (Flag::only_if).
  Settings values_in_use() const;
  /// Of those, the ones that can change an outcome and are known by their value.
  RecordedFlags record() const;
  FlagRole role_of(std::string_view name) const { return find(name).role_; }

  std::string help() const;

 private:
  const Flag& find(std::string_view name) const;

  std::deque<Flag> flags_;
  std::string section_;
  FlagRole section_role_ = FlagRole::experiment;
};

/// Whether the arguments hold --help or -h.
bool wants_help(std::span<const std::string> arguments);

}  // namespace wsol
