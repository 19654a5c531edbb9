#pragma once

#include "wsol/train/localizer.hpp"

namespace wsol {

/// The flags with which `evaluate` and `predict` sharpen maps.
struct RefineOptions {
  std::string refine;  ///< Empty leaves the maps as they are.
  std::string weights;

  void add_flags(Flags& flags);
  /// For LocalizerOptions. Null without --refine. Collective.
  std::shared_ptr<const Refiner> open(const Device& device, const Communicator& group) const;
};

/// The source's maps, refined and then min-maxed. It reads images of `map_side`.
std::unique_ptr<MapSource> refined_maps(std::unique_ptr<MapSource> source, std::shared_ptr<const Refiner> refiner,
                                        int threads);

}  // namespace wsol
