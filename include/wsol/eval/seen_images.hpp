#pragma once

#include "wsol/maps/map_writer.hpp"
#include "wsol/records/provenance.hpp"
#include "wsol/shards/split.hpp"

/// Which of a split's images a model has seen. Images are known by their content, so copies count.
namespace wsol {

/// The split as a Provenance records it.
ImagesUsed images_used(const Split& split);

/// An official split of the dataset that the model was trained on is taken as published, whatever images it shares with
/// the other splits.
ImageUse use_of(const Provenance& model, const Split& split, std::int64_t image);

/// Throws an InputError if the model was trained or chosen on any of these images.
void require_unseen(const Provenance& model, const Split& test);

/// Those that a model which was trained on a part of this split held out. All of any other split.
Split held_out_part(const Provenance& model, const Split& split);

/// What is recorded when the model's maps of the split are saved.
MapSet map_set_of(const Split& split, Settings source, const Provenance& model);

}  // namespace wsol
