#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wsol/core/settings.hpp"
#include "wsol/maps/raw_map.hpp"
#include "wsol/metrics/types.hpp"
#include "wsol/records/provenance.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

/// The images `first` .. `first + count - 1` of a split.
struct ImageRange {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// What a source knows about one batch. It stays valid, whatever the source does next, until the source is destroyed.
struct MapBatch {
  /// Fills `map` for a `position` in the batch, which counts each label of each image in turn. The evaluation calls
  /// this from several threads at once.
  std::function<void(std::int64_t position, ScoreMap& map)> read_map;
  /// For each image, up to five predicted labels, the likeliest first. Empty if the source predicts none.
  std::vector<std::vector<int>> ranked_labels;
  /// For each image, a score for each class. Only for a split with several classes, and may be empty.
  std::vector<std::vector<float>> class_scores;
  /// If the source has `stored_options`: the maps of the batch's image `place` as they are stored. There is one for
  /// each of its labels, and may be others.
  std::function<void(std::int64_t place, ClassMaps& maps)> read_stored;
};

/// Where score maps come from: a model, files or a baseline.
class MapSource {
 public:
  virtual ~MapSource() = default;

  /// Throws on every rank if the source cannot serve the split, before any work. Optional for `begin`. Collective.
  virtual void check(const Split& /*split*/, const Communicator& /*group*/) {}

  /// Starts a pass in which `next` will be called once for each of `batches`, in order. Makes no collective call.
  virtual void begin(const Split& split, std::vector<ImageRange> batches) = 0;
  virtual MapBatch next() = 0;
  /// After the pass, throws on every rank if its maps must not be scored. Collective.
  virtual void finish(const Communicator& /*group*/) {}

  /// The flags of `wsol_dist evaluate` that name this source, with absolute paths. Results record them.
  virtual Settings description() const = 0;
  /// What made the maps, as far as that is known after `check`.
  virtual Provenance provenance() const { return {}; }

  /// What turns the maps of MapBatch::read_stored into those of `read_map`. None if it has only the latter.
  virtual std::optional<MapOptions> stored_options() const { return std::nullopt; }

  /// How many of this pass's maps each remark applies to. A remark continues "12 of 200 maps ...".
  virtual std::map<std::string, std::int64_t> remarks() const { return {}; }
};

}  // namespace wsol
