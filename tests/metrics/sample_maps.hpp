#pragma once

#include <vector>

#include "wsol/core/random.hpp"
#include "wsol/metrics/types.hpp"

/// Seeded maps for tests and benchmarks.
namespace wsol::test {

/// `side` x `side` uniform values through the benchmark's resize and normalisation. 224 gives noise.
ScoreMap smooth_map(RandomStream& random, int side);

enum class Pattern { blobs, rings, plateaus, checkerboards, thin_lines, borders, speckles, twins };
inline constexpr int pattern_count = 8;

/// A map with few levels, drawn to strain connectivity, holes, borders and ties of area.
ScoreMap pattern_map(RandomStream& random, Pattern pattern);

/// One to three.
std::vector<Box> random_boxes(RandomStream& random);

/// `inside` on the box and `outside` elsewhere.
ScoreMap box_map(const Box& box, double inside, double outside);

}  // namespace wsol::test
