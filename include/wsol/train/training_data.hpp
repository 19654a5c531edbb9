#pragma once

#include <span>

#include "wsol/shards/loader.hpp"
#include "wsol/train/checkpoint.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

/// The images that a run learns from and those on which it makes its choices.
struct TrainingData {
  Split train;
  Split val;
};

/// The train and val splits; or, for a method that trains on truth, four fifths of val and the remaining fifth, drawn
/// evenly from the classes. Never touches the test split. Collective.
TrainingData open_training_data(const TrainConfig& config, const Communicator& group);

/// What a run of `config` is made from today. Collective.
Provenance provenance_of(const TrainConfig& config, const TrainingData& data, const Communicator& group);

/// The test split of a run. Throws an InputError if it has images of `data`. Collective.
Split open_test_split(const TrainConfig& config, const TrainingData& data, const Provenance& run,
                      const Communicator& group);

/// For a checkpoint that is to be scored on a split of the dataset that it was trained on, and that records no names of
/// its classes or no contents of its images. Today's train and val lists must then be those of its run, and stand in.
/// Collective.
void confirm_training_data(Checkpoint& checkpoint, const DataOptions& data, const std::string& split,
                           const Communicator& group);

/// The settings that decide a run's inputs. Runs that agree in these, and in their paths, have the same.
Settings input_settings(const TrainConfig& config);

/// Writes the truth under each pixel of a view, as crop_size x crop_size of TruthMask's values. Boxes are filled.
void draw_truth(const Split& split, const View& view, const LoaderOptions& sizes, std::span<std::uint8_t> truth);

}  // namespace wsol
