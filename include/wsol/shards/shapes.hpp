#pragma once

#include <cstdint>
#include <string>

#include "wsol/shards/options.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

struct ShapesOptions {
  std::string name = "Shapes";
  TruthKind truth = TruthKind::boxes;  ///< Boxes are listed for every split, masks for val and test.
  int train_images = 600;              ///< A split of 0 images is left out.
  int val_images = 60;
  int test_images = 120;
  int classes = 4;       ///< 6 at most.
  int image_side = 128;  ///< Widths and heights vary by a quarter around this.
  std::int64_t seed = 0;
};

/// Draws a dataset into the roots of `where`: in each image one shape, away from the centre, over grey clutter. A class
/// is a colour and a pattern that cover the whole shape. Image i has label i % classes. Returns `where`, naming it.
DataOptions generate_shapes(DataOptions where, const ShapesOptions& options);

}  // namespace wsol
