#include "wsol/metrics/normalize.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "vector_loops.hpp"
#include "wsol/core/error.hpp"
#include "wsol/metrics/resize.hpp"

namespace wsol {
namespace {

constexpr GridSize map_size{map_side, map_side};
constexpr double pas_percentile = 0.9;

InputError not_finite(std::string_view origin) {
  return InputError("{} has a NaN or an infinity; mend what made it, or if it stands for an empty map, give zeros",
                    origin);
}

double quantile_of(std::span<const double> map, double share) {
  std::vector values(map.begin(), map.end());
  const auto place = values.begin() + static_cast<std::int64_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The values that become 0 and 1.
ValueRange ends_of(std::span<const double> map, ValueRange range, Normalization normalization, double ivr_percentile) {
  switch (normalization) {
    case Normalization::max:
      return {0, range.highest};
    case Normalization::pas:
      return {range.lowest, quantile_of(map, pas_percentile)};
    case Normalization::ivr:
      return {quantile_of(map, ivr_percentile), range.highest};
    default:
      return range;
  }
}

}  // namespace

std::optional<Normalization> parse_normalization(std::string_view name) {
  if (name.empty()) return std::nullopt;
  const auto* found = std::ranges::find(normalization_names, name);
  if (found == normalization_names.end()) {
    throw InputError("--normalize is {:?}; expected one of {}", name, fmt::join(normalization_names, ", "));
  }
  return static_cast<Normalization>(found - normalization_names.begin());
}

void MapOptions::check() const {
  if (!(ivr_percentile >= 0 && ivr_percentile < 1)) {
    throw InputError("--ivr_percentile is {}; expected a share from 0 to below 1", ivr_percentile);
  }
}

std::map<std::string, std::string> MapOptions::description() const {
  std::map<std::string, std::string> flags;
  if (normalization) flags["normalize"] = normalization_names.at(static_cast<int>(*normalization));
  if (normalization == Normalization::ivr) flags["ivr_percentile"] = fmt::to_string(ivr_percentile);
  return flags;
}

std::map<std::string, std::int64_t> MapOptions::remarks(std::int64_t resized) const {
  const auto* filter = normalization ? "cubically" : "bilinearly";
  return {{fmt::format("had another size and were resized {0} to {1}x{1}", filter, map_side), resized}};
}

std::vector<std::string> notes_on_maps(const std::map<std::string, std::int64_t>& remarks, std::int64_t maps) {
  std::vector<std::string> notes;
  for (const auto& [remark, count] : remarks) {
    if (count > 0) notes.push_back(fmt::format("{} of {} maps {}", count, maps, remark));
  }
  return notes;
}

std::span<const double> prepare_map(std::span<const double> raw, int height, int width, const MapOptions& options,
                                    std::string_view origin, ScoreMap& buffer) {
  const GridSize size{height, width};
  if (std::min(height, width) < 1 || std::max(height, width) > longest_map_side) {
    throw InputError("{} is {}x{}; a map has 1 to {} pixels a side", origin, height, width, longest_map_side);
  }
  if (std::ssize(raw) != size.pixels()) {
    throw InputError("{} has {} values; expected {}x{}", origin, raw.size(), height, width);
  }
  if (options.normalization) {
    if (normalize_map(raw, height, width, *options.normalization, buffer, options.ivr_percentile)) return buffer;
    throw not_finite(origin);
  }
  if (size == map_size) return raw;
  require_scores(raw, origin);
  resize_map(raw, height, width, buffer);
  return buffer;
}

bool are_scores(std::span<const double> values) { return vector_loops::are_within(values, {0, 1}); }

void require_scores(std::span<const double> values, std::string_view origin) {
  if (are_scores(values)) return;
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) throw not_finite(origin);
  const auto [lowest, highest] = std::ranges::minmax(values);
  throw InputError("{} has values from {} to {}; scores must be in [0, 1]. For raw maps pass --normalize minmax",
                   origin, lowest, highest);
}

bool normalize_map(std::span<const double> raw, int height, int width, Normalization normalization, ScoreMap& map,
                   double ivr_percentile) {
  MapOptions{normalization, ivr_percentile}.check();
  map.resize(map_pixels);
  const auto range = resize_values(raw, {height, width}, Filter::cubic, map_size, map);
  constexpr double largest = 1e300;  // Beyond it the filter's sums could overflow.
  const bool is_finite = vector_loops::are_within(raw, {-largest, largest});
  // The filter's weights are floats, whose rounding would turn a constant map into a pattern.
  const bool is_constant = std::ranges::adjacent_find(raw, std::not_equal_to()) == raw.end();
  if (!is_finite || (is_constant && normalization != Normalization::max)) {
    std::ranges::fill(map, 0);
    return is_finite;
  }
  const auto ends = ends_of(map, range, normalization, ivr_percentile);
  if (ends.highest > ends.lowest) {
    vector_loops::rescale(map, ends);
  } else {
    // Only PaS can have values above both ends, and it caps those at 1.
    for (double& value : map) value = value > ends.lowest ? 1 : 0;
  }
  return true;
}

void normalize_values(std::span<double> values, Normalization normalization, double ivr_percentile) {
  const auto [zero, one] = ends_of(values, vector_loops::range_of(values), normalization, ivr_percentile);
  for (double& value : values) value = value <= zero ? 0 : value >= one ? 1 : (value - zero) / (one - zero);
}

void resize_map(std::span<const double> scores, int height, int width, ScoreMap& map) {
  map.resize(map_pixels);
  if (resize_values(scores, {height, width}, Filter::linear, map_size, map).highest <= 1) return;
  for (double& score : map) score = std::min(score, 1.0);  // Rounding can pass it.
}

ScoreMap center_map() {
  const auto coordinate = [](int index) { return index == map_side - 1 ? 1 : (index * (2.0 / (map_side - 1))) - 1; };
  std::vector<double> gaussian;
  for (int y = 0; y < map_side; ++y) {
    for (int x = 0; x < map_side; ++x) {
      gaussian.push_back(std::exp(-((coordinate(x) * coordinate(x)) + (coordinate(y) * coordinate(y))) / 2));
    }
  }
  ScoreMap map;
  normalize_map(gaussian, map_side, map_side, Normalization::minmax, map);
  return map;
}

}  // namespace wsol
