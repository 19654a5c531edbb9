#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/metrics/types.hpp"

namespace wsol {

/// q(p) is element floor(p * n) of the n values sorted upwards.
enum class Normalization {
  minmax,  ///< Subtract the minimum, then divide by the maximum.
  max,     ///< Negatives to 0, then divide by the maximum.
  pas,     ///< Subtract the minimum, divide by q(0.9) of what is left, and cap at 1.
  ivr,     ///< Subtract q(ivr_percentile), raise negatives to 0, then divide by the maximum.
};

/// The values of --normalize, in that order.
inline constexpr std::array<const char*, 4> normalization_names{"minmax", "max", "pas", "ivr"};
inline constexpr double default_ivr_percentile = 0.45;
inline constexpr int longest_map_side = 8192;

/// None for an empty name. An unknown one is an InputError.
std::optional<Normalization> parse_normalization(std::string_view name);

/// How maps that are not yet `map_side` x `map_side` scores become so.
struct MapOptions {
  /// With one, see normalize_map. Without, values must be in [0, 1], and another size is resized bilinearly.
  std::optional<Normalization> normalization;
  double ivr_percentile = default_ivr_percentile;  ///< From 0 to below 1.

  /// Throws an InputError that names the flag.
  void check() const;
  /// The flags that give these options, for Result::source.
  std::map<std::string, std::string> description() const;
  /// As MapSource::remarks, given how many maps were resized.
  std::map<std::string, std::int64_t> remarks(std::int64_t resized) const;

  bool operator==(const MapOptions&) const = default;
};

/// "12 of 200 maps " and each remark that applies to any.
std::vector<std::string> notes_on_maps(const std::map<std::string, std::int64_t>& remarks, std::int64_t maps);

/// Applies `options` to a map of `height` x `width` values, row by row. Returns `buffer`, or `raw` itself if it needs
/// no change. Its values are then unchecked, since scoring checks them as it reads them. InputErrors name `origin`,
/// and a NaN or an infinity is one under any options.
std::span<const double> prepare_map(std::span<const double> raw, int height, int width, const MapOptions& options,
                                    std::string_view origin, ScoreMap& buffer);

/// Whether every value is in [0, 1], which a NaN is not.
bool are_scores(std::span<const double> values);
/// Throws an InputError that names `origin` and the remedy unless they are.
void require_scores(std::span<const double> values, std::string_view origin);

/// Takes a raw map of `height` x `width` values, row by row, through the benchmark's cubic resize and normalisation.
/// A map that has a NaN or an infinity becomes zeros, and so does one that leaves nothing to divide by. Returns
/// whether its values were all finite. Any thread may call this.
bool normalize_map(std::span<const double> raw, int height, int width, Normalization normalization, ScoreMap& map,
                   double ivr_percentile = default_ivr_percentile);

/// The normalisation alone, of any number of finite values.
void normalize_values(std::span<double> values, Normalization normalization, double ivr_percentile);

/// Resizes scores in [0, 1] bilinearly.
void resize_map(std::span<const double> scores, int height, int width, ScoreMap& map);

/// The centre baseline: a Gaussian that ignores the image.
ScoreMap center_map();

}  // namespace wsol
