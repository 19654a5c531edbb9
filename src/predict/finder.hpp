#pragma once

#include "coco_writer.hpp"
#include "image_set.hpp"

namespace wsol::prediction {

/// What makes the maps: a checkpoint, or a probe that is fitted to the images themselves.
class Finder {
 public:
  virtual ~Finder() = default;

  /// Of the network's input.
  virtual int side() const = 0;
  /// Its `source` says nothing of the images yet. Collective.
  virtual Heading heading(const ImageSet& images, const Communicator& group) const = 0;
  /// Whether the heading's classes are the split's.
  virtual bool has_classes_of(const Split& split, const Heading& heading) const = 0;

  /// Before any `find`. It may keep files in `folder`, where a stopped job may have left some. Returns a stamp of
  /// whatever the maps then depend on besides the heading and their own images. Collective.
  virtual std::uint64_t prepare(const ImageSet& /*images*/, const fs::path& /*folder*/, const Communicator& /*group*/) {
    return 0;
  }
  /// `labels` are the images' own, or none to find the classes too.
  virtual Localization find(const LoadedBatch& batch, std::span<const std::int64_t> labels) const = 0;
};

/// `options` must outlive it. Collective.
std::unique_ptr<Finder> open_finder(const PredictOptions& options, std::optional<Checkpoint> checkpoint,
                                    const Communicator& group);

}  // namespace wsol::prediction
