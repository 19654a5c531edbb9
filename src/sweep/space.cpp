#include "wsol/sweep/space.hpp"

#include <fmt/ranges.h>

#include <algorithm>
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

/// The number of operands of each kind; 0 is any.
const std::map<std::string, std::size_t> kinds{{"grid", 0},    {"choice", 0},     {"uniform", 2},
                                               {"integer", 2}, {"loguniform", 2}, {"reciprocal", 3}};

std::string without_comment(const std::string& text) {
  const auto spaced = " " + text;
  return std::string(trim(spaced.substr(0, std::min(spaced.find(" #"), spaced.find("\t#")))));
}

Settings read_lines(const std::string& source, bool may_include = true) {
  const auto built_in = space_files().find(source + ".space");
  auto lines = built_in == space_files().end() ? read_settings(source) : parse_settings(built_in->second, source);
  for (auto& text : std::views::values(lines)) text = without_comment(text);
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

}  // namespace

SearchSpace::SearchSpace(const std::string& source, const Flags& flags, Settings fixed)
    : source_(source), fixed_(std::move(fixed)), defaults_(flags.values()) {
  for (const auto& [key, text] : read_lines(source)) {
    const auto dot = key.find('.');
    const auto section = dot == std::string::npos ? "" : lowercase(key.substr(0, dot));
    if (text.empty()) continue;  // An empty section, or an included line that is turned off.
    const auto flag = flags.canonical({{key.substr(dot + 1), text}}, source).begin()->first;
    if (fixed_.contains(flag)) continue;
    const auto kind = lowercase(text.substr(0, text.find_first_of(" \t")));
    const auto rest = text.substr(kind.size());
    const auto operands = split_words(rest, rest.find(',') == std::string::npos ? " \t" : ",");
    add({section, flag, kind, operands});
    lines_[section.empty() ? flag : fmt::format("{}/{}", section, flag)] =
        fmt::format("{} {}", kind, fmt::join(operands, ", "));
  }
  // The method and the architecture select sections, whose lines win, and a bound may name another flag.
  std::ranges::stable_sort(dimensions_, {}, [&](const Dimension& dimension) {
    const auto is_flag = [&](const std::string& word) { return defaults_.contains(word); };
    return std::pair(kinds.at(dimension.kind) > 0 && std::ranges::any_of(dimension.operands, is_flag),
                     !dimension.section.empty());
  });
}

void SearchSpace::add(Dimension dimension) {
  const auto refuse = [&](const std::string& fault) {
    return InputError("{}: {}: {}", source_, dimension.flag, fault);
  };
  const auto kind = kinds.find(dimension.kind);
  if (kind == kinds.end() || dimension.operands.empty() ||
      (kind->second > 0 && dimension.operands.size() != kind->second)) {
    throw refuse(
        "expected grid A B..., choice A B..., uniform LOW HIGH, loguniform LOW HIGH, integer LOW HIGH or "
        "reciprocal LOW HIGH OFFSET");
  }
  if (!is_hyperparameter(dimension.flag)) throw refuse("it does not change a run's outcome, so it cannot be searched");
  if (!dimension.section.empty() && !is_method_or_architecture(dimension.section)) {
    throw refuse(fmt::format("the section [{}] is not a method or an architecture", dimension.section));
  }
  if (dimension.kind == "grid") {
    if (!dimension.section.empty()) throw refuse("a grid must come before the first section; use choice here");
    grid_size_ *= std::ssize(dimension.operands);
    if (grid_size_ > largest_grid) throw refuse(fmt::format("the grid has more than {} points", largest_grid));
  }
  dimensions_.push_back(std::move(dimension));
}

bool SearchSpace::has_random_values() const {
  return std::ranges::any_of(dimensions_, [](const Dimension& dimension) { return dimension.kind != "grid"; });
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
    if (dimension.kind == "grid") {
      value = dimension.operands[point % std::ssize(dimension.operands)];
      point /= std::ssize(dimension.operands);
    } else {
      value = draw_random(dimension, RandomStream(seed, "trial " + dimension.flag, {index}).uniform(), known);
    }
    known[dimension.flag] = value;
  }
  return varied;
}

std::string SearchSpace::draw_random(const Dimension& dimension, double uniform, const Settings& known) const {
  const auto& kind = dimension.kind;
  const auto& operands = dimension.operands;
  if (kind == "choice") return operands[static_cast<std::size_t>(uniform * static_cast<double>(operands.size()))];
  const auto number = [&](const std::string& word) {
    const auto value = parse_number(known.contains(word) ? known.at(word) : word);
    if (!value) throw InputError("{}: {}: '{}' is neither a number nor a numeric flag", source_, dimension.flag, word);
    return *value;
  };
  const double low = number(operands[0]);
  const double high = number(operands[1]);
  if (low > high || (kind == "loguniform" && low <= 0) || (kind == "reciprocal" && (low < 0 || high == 0))) {
    throw InputError("{}: {}: {} from {} to {} is not a valid range", source_, dimension.flag, kind, low, high);
  }
  if (kind == "integer")
    return fmt::format("{:.0f}", std::floor(std::ceil(low) + (uniform * (std::floor(high) - std::ceil(low) + 1))));
  const double value = kind == "uniform"      ? std::lerp(low, high, uniform)
                       : kind == "loguniform" ? low * std::pow(high / low, uniform)
                                              : (1 / std::lerp(high, low, uniform)) + number(operands[2]);
  return fmt::format("{:.6g}", value);  // Short enough to retype, and the same with any maths library.
}

}  // namespace wsol
