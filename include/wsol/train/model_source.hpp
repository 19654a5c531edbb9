#pragma once

#include <memory>

#include "wsol/dist/device.hpp"
#include "wsol/eval/map_source.hpp"
#include "wsol/inference/extraction.hpp"
#include "wsol/methods/model_config.hpp"
#include "wsol/metrics/normalize.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol {

struct Model;

struct InferenceOptions {
  Device device;
  int loader_threads = 1;
  Normalization normalization = Normalization::minmax;
  double ivr_percentile = default_ivr_percentile;
  std::optional<Extraction> extraction;  ///< By default the one that a checkpoint was trained with, or the native one.
};

/// Gives the model for a split's classes.
using ModelFactory = std::function<std::shared_ptr<const Model>(const Split& split)>;

/// Score maps and predictions in fp32. The model is made when the first pass begins. `crop_size` is the side of
/// its input, unless the extraction has an eval_size.
std::unique_ptr<MapSource> model_source(ModelFactory make_model, int crop_size, const InferenceOptions& options,
                                        Settings description = {});

/// The network that a checkpoint describes.
ModelConfig model_config_of(const Checkpoint& checkpoint);

/// A checkpoint's model. It refuses a split with another number of classes.
std::unique_ptr<MapSource> checkpoint_source(Checkpoint checkpoint, InferenceOptions options);

/// A pretrained network as it is. Refuses one with layers that the weights do not cover. Collective.
std::unique_ptr<MapSource> pretrained_source(ModelConfig config, const std::string& weights, const std::string& dataset,
                                             const InferenceOptions& options, const Communicator& group);

/// The source of a MapSource::description() that names a checkpoint or pretrained weights, for this process alone.
std::unique_ptr<MapSource> reopen_model_source(const Settings& description, const std::string& dataset);

/// The weights that `source` names (see find_weights), which the root alone downloads. Collective.
Safetensors read_pretrained(const std::string& source, const Communicator& group);

}  // namespace wsol
