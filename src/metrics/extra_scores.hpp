#pragma once

#include <functional>

#include "wsol/metrics/evaluator.hpp"

/// From the outcomes to the scores of the Extras.
namespace wsol {

/// A score of the images, of which each counts as often as its weight says. NaN if there is none.
using WeightedScore = std::function<double(std::span<const std::uint32_t> weights)>;

/// At its best threshold, if it has one. `result` must outlive it.
WeightedScore weighted_score(const Result& result, Extra extra);

/// Adds each to a result that has its other scores.
void summarise_extras(const Extras& extras, const ScoreOptions& options, Result& result);

/// The mean, over the classes that some image has, of the average precision with which a class's scores rank the
/// images. Equal scores share a rank. In percent.
double mean_average_precision(std::span<const std::vector<float>> scores, std::span<const std::vector<int>> labels);

}  // namespace wsol
