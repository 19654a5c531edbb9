#pragma once

#include "map_sketch.hpp"
#include "summary.hpp"

namespace wsol {

/// What is kept of an image and one of its classes.
struct ClassRecord {
  int label = 0;
  /// These three pass over the image's other classes, so that none of its labels displaces another.
  int predicted_label = -1;
  int label_rank = 0;
  int ranked_labels = 0;
  bool was_resized = false;
  bool is_faint = false;
  MapSketch sketch;
  Evidence evidence;
  BoxedMap boxed;
  Games games;
};

struct ImageRecord {
  std::vector<ClassRecord> classes;  ///< Those that are scored, by label.
  WholeImage whole;
  std::vector<float> class_scores;
  std::vector<int> labels;  ///< All that it has, if it has `class_scores`.
};

/// Every fault of the input is an InputError that names the image.
ImageRecord make_record(const ImageSample& image, const Rule& rule, const MapOptions& options, const Extras& extras);

/// Throws an InputError unless they are the same but for rounding.
void check_repeat(std::string_view id, const ImageRecord& first, const ImageRecord& second);

}  // namespace wsol
