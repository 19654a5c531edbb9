#pragma once

#include "wsol/dist/communicator.hpp"
#include "wsol/shards/split.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

class Cache;
struct Model;

/// The flags `given`, with the network of their --init_from wherever they leave it open. If that is gone, the run that
/// began from it tells. Collective.
Settings with_network_of_init_from(const Settings& given, const Communicator& group);

/// Gives a new run's model the weights of --init_from, or else the pretrained ones, if it is to have any. Adds to
/// `provenance` their content, and the images that they have seen. Collective.
void load_initial_weights(const Model& model, const TrainConfig& config, const Split& train, Provenance& provenance,
                          Cache& cache, const Communicator& group);

}  // namespace wsol
