#include "wsol/sweep/space.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/random.hpp"
#include "wsol/core/text.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/models/architectures.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

const std::map<std::string, std::string_view>& space_files();

namespace {

constexpr std::int64_t largest_grid = 10'000'000;

std::string without_comment(const std::string& text) {
  const auto spaced = " " + text;
  return std::string(trim(spaced.substr(0, std::min(spaced.find(" #"), spaced.find("\t#")))));
}

Settings read_lines(const std::string& source, bool may_include = true) {
  const auto built_in = space_files().find(source + ".space");
  auto lines = built_in == space_files().end() ? read_settings(source) : parse_settings(built_in->second, source);
  for (auto& text : std::views::values(lines)) text = without_comment(text);
  if (const auto* own = method_from_file(); own != nullptr && source == "protocol") {
    for (const auto& [flag, line] : own->file->space) lines[own->name + "." + flag] = line;
  }
  const auto included = lines.extract("include");
  if (!included) return lines;
  if (!may_include || !space_files().contains(included.mapped() + ".space")) {
    throw InputError("{}: include = {}; only 'protocol' can be included", source, included.mapped());
  }
  return overlay(lines, read_lines(included.mapped(), false));
}

bool is_method_or_architecture(const std::string& word) {
  return std::ranges::count(methods(), word, &MethodInfo::name) > 0 ||
         std::ranges::count(architecture_names(), word) > 0;
}

/// A word such as 0,5, if the flag would take it as a number with a decimal comma.
std::optional<std::string> number_with_comma(const std::string& flag, const std::string& text) {
  TrainConfig unused;
  Flags flags;
  unused.add_flags(flags);
  for (const auto& word : split_words(text, " \t")) {
    auto number = word.substr(0, word.find_last_not_of(',') + 1);
    if (std::ranges::count(number, ',') != 1) continue;
    std::ranges::replace(number, ',', '.');
    try {
      flags.apply({{flag, number}});
      if (parse_number(number)) return word;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace

SearchSpace::SearchSpace(const std::string& source, const Flags& flags, Settings fixed)
    : source_(source), fixed_(std::move(fixed)), defaults_(flags.values()) {
  for (const auto& [key, text] : read_lines(source)) {
    const auto dot = key.find('.');
    const auto section = dot == std::string::npos ? "" : lowercase(key.substr(0, dot));
    if (text.empty()) continue;  // An empty section, or an included line that is turned off.
    const auto flag = flags.canonical({{key.substr(dot + 1), text}}, source).begin()->first;
    if (fixed_.contains(flag)) continue;
    if (flags.role_of(flag) == FlagRole::execution) {
      throw fault(flag, "it does not change a run's outcome, so it cannot be searched");
    }
    if (const auto word = number_with_comma(flag, text)) {
      throw fault(
          flag,
          fmt::format("'{}' could be one number or two; write a decimal point, or a space after the comma", *word));
    }
    add(section, flag, text);
  }
  std::vector<Dimension> in_use;
  std::ranges::copy_if(dimensions_, std::back_inserter(in_use),
                       [&](const Dimension& one) { return one.section.empty() || reaches(one.section); });
  dimensions_ = std::move(in_use);
  // The method and the architecture select sections, whose lines win, and a bound may name another flag.
  std::ranges::stable_sort(dimensions_, {}, [&](const Dimension& dimension) {
    const auto is_flag = [&](const std::string& word) { return defaults_.contains(word); };
    const bool has_bounds =
        dimension.distribution != Distribution::grid && dimension.distribution != Distribution::choice;
    return std::pair(has_bounds && std::ranges::any_of(dimension.operands, is_flag), !dimension.section.empty());
  });
}

InputError SearchSpace::fault(const std::string& flag, const std::string& problem) const {
  return InputError("{}: {}: {}", source_, flag, problem);
}

void SearchSpace::add(const std::string& section, const std::string& flag, const std::string& text) {
  struct Form {
    Distribution distribution;
    std::size_t operand_count;  ///< 0 is any.
  };
  static const std::map<std::string, Form> forms{
      {"grid", {Distribution::grid, 0}},       {"choice", {Distribution::choice, 0}},
      {"uniform", {Distribution::uniform, 2}}, {"loguniform", {Distribution::loguniform, 2}},
      {"integer", {Distribution::integer, 2}}, {"reciprocal", {Distribution::reciprocal, 3}}};
  const auto name = lowercase(text.substr(0, text.find_first_of(" \t")));
  const auto rest = text.substr(name.size());
  const auto operands = split_words(rest, rest.find(',') == std::string::npos ? " \t" : ",");
  const auto form = forms.find(name);
  if (form == forms.end() || operands.empty() ||
      (form->second.operand_count > 0 && operands.size() != form->second.operand_count)) {
    throw fault(flag,
                "expected grid A B..., choice A B..., uniform LOW HIGH, loguniform LOW HIGH, integer LOW HIGH or "
                "reciprocal LOW HIGH OFFSET");
  }
  if (!section.empty() && !is_method_or_architecture(section)) {
    throw fault(flag, fmt::format("the section [{}] is not a method or an architecture", section));
  }
  if (form->second.distribution == Distribution::grid) {
    if (!section.empty()) throw fault(flag, "a grid must come before the first section; use choice here");
    grid_size_ *= std::ssize(operands);
    if (grid_size_ > largest_grid) throw fault(flag, fmt::format("the grid has more than {} points", largest_grid));
  }
  dimensions_.push_back(
      {section, flag, form->second.distribution, operands, fmt::format("{} {}", name, fmt::join(operands, ", "))});
}

bool SearchSpace::reaches(const std::string& section) const {
  return std::ranges::any_of(std::array{"wsol_method", "architecture"}, [&](const char* flag) {
    bool is_always_varied = false;
    for (const auto& dimension : dimensions_) {
      if (dimension.flag != flag) continue;
      if (std::ranges::count(dimension.operands, section, lowercase) > 0) return true;
      is_always_varied = is_always_varied || dimension.section.empty();
    }
    return !is_always_varied && lowercase(overlay(fixed_, defaults_).at(flag)) == section;
  });
}

Settings SearchSpace::lines() const {
  Settings all;
  for (const auto& one : dimensions_)
    all[one.section.empty() ? one.flag : fmt::format("{}/{}", one.section, one.flag)] = one.line;
  return all;
}

bool SearchSpace::has_random_values() const {
  return std::ranges::any_of(dimensions_,
                             [](const Dimension& dimension) { return dimension.distribution != Distribution::grid; });
}

Settings SearchSpace::draw(std::uint64_t seed, std::int64_t index) const {
  Settings varied;
  auto known = overlay(fixed_, defaults_);
  auto point = index % grid_size_;
  for (const auto& dimension : dimensions_) {
    const auto& section = dimension.section;
    if (!section.empty() && section != lowercase(known["wsol_method"]) && section != lowercase(known["architecture"]))
      continue;
    auto& value = varied[dimension.flag];
    if (dimension.distribution == Distribution::grid) {
      value = dimension.operands[point % std::ssize(dimension.operands)];
      point /= std::ssize(dimension.operands);
    } else {
      value = draw_random(dimension, RandomStream(seed, "trial " + dimension.flag, {index}).uniform(), known);
    }
    known[dimension.flag] = value;
  }
  return varied;
}

Settings SearchSpace::draw_with_repeats(std::uint64_t seed, std::int64_t index) const {
  std::int64_t stride = 1;
  for (const auto& dimension : dimensions_) {
    if (dimension.distribution != Distribution::grid) continue;
    const auto count = std::ssize(dimension.operands);
    if (dimension.flag == "seed") {
      const auto place = index / stride % count;
      return overlay({{"seed", dimension.operands[place]}}, draw(seed, index - (place * stride)));
    }
    stride *= count;
  }
  return draw(seed, index);
}

std::string SearchSpace::draw_random(const Dimension& dimension, double uniform, const Settings& known) const {
  const auto distribution = dimension.distribution;
  const auto& operands = dimension.operands;
  if (distribution == Distribution::choice) {
    return operands[static_cast<std::size_t>(uniform * static_cast<double>(operands.size()))];
  }
  const auto number = [&](const std::string& word) {
    const auto value = parse_number(known.contains(word) ? known.at(word) : word);
    if (!value) throw fault(dimension.flag, fmt::format("'{}' is neither a number nor a numeric flag", word));
    return *value;
  };
  const double low = number(operands[0]);
  const double high = number(operands[1]);
  const auto require = [&](bool holds) {
    if (!holds)
      throw fault(dimension.flag, fmt::format("{} to {} is not a valid range for its distribution", low, high));
  };
  // Short enough to retype, and the same with any maths library.
  const auto rounded = [](double value) { return fmt::format("{:.6g}", value); };
  require(low <= high);
  switch (distribution) {
    case Distribution::integer: {
      const double choices = std::floor(high) - std::ceil(low) + 1;
      require(choices > 0);
      return fmt::format("{:.0f}", std::floor(std::ceil(low) + (uniform * choices)));
    }
    case Distribution::loguniform:
      require(low > 0);
      return rounded(low * std::pow(high / low, uniform));
    case Distribution::reciprocal:
      require(low >= 0 && high > 0);
      return rounded((1 / std::lerp(high, low, uniform)) + number(operands[2]));
    default:
      return rounded(std::lerp(low, high, uniform));
  }
}

}  // namespace wsol
