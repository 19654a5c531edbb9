#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plot.hpp"

namespace wsol::report {

struct Tick {
  double value;
  std::string label;
};

/// Takes an axis's values to pixels.
class Scale {
 public:
  Scale(const Axis& axis, const std::vector<double>& values, double first_pixel, double last_pixel)
      : axis_(axis), first_pixel_(first_pixel), last_pixel_(last_pixel) {
    const auto [least, most] = values.empty() ? std::ranges::minmax({0.0, 1.0}) : std::ranges::minmax(values);
    const double spread = warp(most) - warp(least);
    const bool is_flat = spread <= 1e-6 * std::abs(warp(most));
    const double margin = !axis.categories.empty() ? 0.5 : is_flat ? 1 : 0.04 * spread;
    low_ = axis.low ? warp(*axis.low) : warp(least) - margin;
    high_ = axis.high ? warp(*axis.high) : warp(most) + margin;
  }

  double operator()(double value) const {
    return std::lerp(first_pixel_, last_pixel_, (warp(value) - low_) / (high_ - low_));
  }

  std::vector<Tick> ticks() const {
    const auto& names = axis_.categories;
    std::vector<Tick> ticks;
    ticks.reserve(names.size());
    for (const auto& name : names) ticks.push_back({static_cast<double>(ticks.size()), name});
    if (!names.empty()) return ticks;

    const double least_step = std::max((high_ - low_) / 6, axis_.is_whole || axis_.is_logarithmic ? 1.0 : 0.0);
    const double decade = std::pow(10, std::floor(std::log10(least_step)));
    const double ratio = least_step / decade;
    const double step = decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    for (int i = 0; i < 8; ++i) {
      const double place = (std::ceil(low_ / step) + i) * step;
      const double value = axis_.is_logarithmic ? std::pow(10, place) : place + 0.0;  // Adding 0 makes -0 into 0.
      if (place <= high_ + (step * 1e-9)) ticks.push_back({value, fmt::format("{:g}", value)});
    }
    return ticks;
  }

 private:
  double warp(double value) const { return axis_.is_logarithmic ? std::log10(value) : value; }

  const Axis& axis_;
  double first_pixel_;
  double last_pixel_;
  double low_;
  double high_;
};

}  // namespace wsol::report
