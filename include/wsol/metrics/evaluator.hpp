#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/metrics/class_mask.hpp"
#include "wsol/metrics/compare.hpp"
#include "wsol/metrics/normalize.hpp"
#include "wsol/metrics/result.hpp"

namespace wsol {

/// How many of an image's predicted labels count.
inline constexpr int most_ranked_labels = 5;

/// x0, y0, x1 and y1 in an image's own pixels. The far edges are outside.
using ExactBox = std::array<double, 4>;

/// The map and truth of an image and one of its classes. Nothing here need outlive the call that takes it.
struct Sample {
  /// The maps of all compete for the pixels in seed mIoU.
  enum class Role {
    scored,
    without_truth,  ///< The image has the class, but no box of it, as when all are difficult.
    rival           ///< The image does not have the class.
  };

  std::string_view id;
  int label = 0;
  std::span<const double> map;  ///< `height` x `width` values, row by row.
  int height = map_side;
  int width = map_side;
  std::span<const Box> boxes;             ///< Scaled to `map_side`. For a rule of boxes.
  std::span<const std::uint8_t> mask;     ///< A TruthMask. For a rule of masks.
  std::span<const int> ranked_labels;     ///< The likeliest first. May be empty.
  std::span<const ExactBox> exact_boxes;  ///< `boxes` before they were scaled. For the Extras.
  Role role = Role::scored;
  int significant_bits = std::numeric_limits<double>::digits;  ///< Of the floats in which the map was stored.
};

/// An image with all its classes.
struct ImageSample {
  std::span<const Sample> classes;  ///< Of one id and different labels. At least one is scored.
  GridSize size;                    ///< The image's own. For the Extras.
  const ClassMask* class_mask = nullptr;
  /// The network's for each class. They give mAP, and stand in for `ranked_labels`. May be empty.
  std::span<const float> class_scores;
};

/// What a result is of.
struct Subject {
  std::string dataset;
  std::string split;
  std::vector<std::string> ids;  ///< In list order, on which the resamples depend.
  int class_count = most_ranked_labels;
  bool is_official = false;
  std::uint64_t fingerprint = 0;
  Settings source;                   ///< Result::source.
  bool has_several_classes = false;  ///< Whether its lists allow an image several.
};

struct ScoreOptions {
  std::optional<double> fixed_threshold;    ///< Also score at this threshold.
  const Result* thresholds_from = nullptr;  ///< Also score at the thresholds that were best in this result.
  BootstrapOptions bootstrap;               ///< 0 resamples give no interval.

  /// Throws the InputError that `compute` would, so that a long job can fail at its start.
  void check(const Rule& rule) const;
};

/// Takes maps and their truth in any order, and gives every score. Of each image it keeps the outcome, not the map.
/// Any number of threads may call it at once. Every fault of the input is an InputError that names the image, and a
/// call that throws changes nothing.
class Evaluator {
 public:
  explicit Evaluator(Rule rule, const MapOptions& maps = {}, Extras extras = {});
  Evaluator(const Evaluator& other);
  Evaluator(Evaluator&& other) noexcept;
  Evaluator& operator=(Evaluator other) noexcept;
  ~Evaluator();

  const Rule& rule() const;
  const MapOptions& map_options() const;
  const Extras& extras() const;
  /// The number of distinct images.
  std::int64_t size() const;

  /// An image that comes again, as when a sampler pads its ranks, counts once, as it came first. Its map must be the
  /// same but for the rounding that another batch or device brings.
  void add(const ImageSample& image);
  /// For an image with one class.
  void add(const Sample& sample);
  /// Adds the images of an evaluator with the same rule and options, as `add` would.
  void merge(Evaluator other);

  /// Versioned bytes with a checksum, the same on any machine and for any order of adding.
  std::string serialize() const;
  static Evaluator deserialize(std::string_view bytes);

  /// The images added must be exactly the subject's.
  Result compute(const Subject& subject, const ScoreOptions& options = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wsol
