#include "wsol/core/flags.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <sstream>

#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace po = boost::program_options;

void Flags::section(std::string title, FlagRole role) {
  section_ = std::move(title);
  section_role_ = role;
}

Flag& Flags::add(std::string name, Flag::Target target, std::string help) {
  return flags_.emplace_back(std::move(name), target, std::move(help), section_, section_role_);
}

const Flag& Flags::find(std::string_view name) const {
  for (const auto& flag : flags_) {
    if (flag.name_ == name || (!name.empty() && flag.alias_ == name)) return flag;
  }
  std::vector<std::string> names;
  for (const auto& flag : flags_) {
    names.push_back(flag.name_);
    if (!flag.alias_.empty()) names.push_back(flag.alias_);
  }
  const auto hint = suggestion(name, names, "--");
  throw InputError("unknown flag --{}{}", name, hint.empty() ? "; --help lists the flags" : hint);
}

Settings Flags::parse(std::span<const std::string> arguments, std::vector<std::string>* positional) const {
  const auto is_list_of_texts = [](const Flag& flag) {
    return std::holds_alternative<std::vector<std::string>*>(flag.target_);
  };
  po::options_description options;
  for (const auto& flag : flags_) {
    auto* value = po::value<std::vector<std::string>>();
    if (std::holds_alternative<bool*>(flag.target_)) value->implicit_value({}, "");
    if (std::holds_alternative<std::vector<int>*>(flag.target_) || is_list_of_texts(flag)) value->multitoken();
    options.add_options()((flag.alias_.empty() ? flag.name_ : flag.name_ + "," + flag.alias_).c_str(), value);
  }
  // No short flags, so that "-1" is a value, and no abbreviations, which a later flag could make ambiguous.
  constexpr int style = po::command_line_style::allow_long | po::command_line_style::long_allow_adjacent |
                        po::command_line_style::long_allow_next;
  std::vector<po::option> given;
  try {
    po::command_line_parser parser(std::vector(arguments.begin(), arguments.end()));
    given = parser.options(options).style(style).allow_unregistered().run().options;
  } catch (const po::error& error) {
    throw InputError("{}", error.what());
  }
  Settings settings;
  for (const auto& option : given) {
    if (option.position_key < 0) {
      const auto& flag = find(option.string_key);
      const auto* separator = is_list_of_texts(flag) ? "," : " ";
      const auto text = option.value.empty() ? "TRUE" : fmt::format("{}", fmt::join(option.value, separator));
      if (text.starts_with("--")) throw InputError("--{} needs a value, but is followed by {}", flag.name_, text);
      settings[flag.name_] = text;
    } else if (positional != nullptr) {
      positional->push_back(option.value.front());
    } else {
      throw InputError("unexpected argument '{}'; flags are written --name value", option.value.front());
    }
  }
  return settings;
}

Settings Flags::canonical(const Settings& settings, std::string_view origin) const {
  Settings renamed;
  try {
    for (const auto& [name, text] : settings) renamed[find(name).name_] = text;
  } catch (const InputError& error) {
    throw InputError("{}: {}", origin, error.what());
  }
  return renamed;
}

void Flags::apply(const Settings& settings) const {
  for (const auto& [name, text] : settings) find(name).assign(text);
}

void Flags::apply_known(const Settings& settings) const {
  for (const auto& flag : flags_) {
    if (settings.contains(flag.name_)) flag.assign(settings.at(flag.name_));
  }
}

Settings Flags::values() const {
  Settings settings;
  for (const auto& flag : flags_) settings[flag.name_] = flag.value();
  return settings;
}

Settings Flags::values_in_use() const {
  Settings settings;
  for (const auto& flag : flags_) {
    if (flag.applies_()) settings[flag.name_] = flag.value();
  }
  return settings;
}

RecordedFlags Flags::record() const {
  RecordedFlags recorded;
  for (const auto& flag : flags_) {
    if (flag.role_ == FlagRole::execution || flag.is_known_by_content_ || !flag.applies_()) continue;
    recorded[flag.name_] = {flag.value(), flag.role_, flag.value() == flag.default_value_};
  }
  return recorded;
}

std::string Flags::help() const {
  constexpr unsigned line_length = 116;
  constexpr unsigned name_width = 32;
  std::ostringstream text;
  for (auto flag = flags_.begin(); flag != flags_.end();) {
    const auto& title = flag->section_;
    po::options_description group(title, line_length, line_length - name_width);
    for (; flag != flags_.end() && flag->section_ == title; ++flag) {
      auto help = flag->help_;
      if (!flag->choices_.empty()) help += fmt::format(": {}", fmt::join(flag->choices_, ", "));
      if (!flag->alias_.empty()) help += fmt::format(" (also --{})", flag->alias_);
      if (!flag->default_text_.empty()) help += fmt::format(" [{}]", flag->default_text_);
      group.add_options()(flag->name_.c_str(), help.c_str());
    }
    text << '\n';
    group.print(text, name_width);
  }
  return text.str();
}

bool wants_help(std::span<const std::string> arguments) {
  return std::ranges::any_of(arguments, [](const std::string& word) { return word == "--help" || word == "-h"; });
}

}  // namespace wsol
