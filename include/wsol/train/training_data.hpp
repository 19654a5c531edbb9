#pragma once

#include <span>

#include "wsol/shards/loader.hpp"
#include "wsol/train/config.hpp"
#include "wsol/train/run_inputs.hpp"

namespace wsol {

/// The images that a run learns from and those on which it makes its choices. They never overlap.
struct TrainingData {
  Split train;
  Split val;
};

/// The train and val splits; or, for a method that trains on truth, four fifths of val and the remaining fifth, drawn
/// evenly from the classes. Never touches the test split. Collective.
TrainingData open_training_data(const TrainConfig& config, const Communicator& group);

/// What a run of `config` is made from today. Collective.
RunInputs inputs_of(const TrainConfig& config, const TrainingData& data, const Communicator& group);

/// The settings that decide a run's inputs. Runs that agree in these, and in their paths, have the same.
Settings input_settings(const TrainConfig& config);

/// Writes the truth under each pixel of a view, as crop_size x crop_size of TruthMask's values. Boxes are filled.
void draw_truth(const Split& split, const View& view, const LoaderOptions& sizes, std::span<std::uint8_t> truth);

}  // namespace wsol
