#pragma once

#include "wsol/dist/communicator.hpp"
#include "wsol/shards/split.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

struct Model;

/// The flags `given`, with the network of their --init_from wherever they leave it open. Collective.
Settings with_network_of_init_from(const Settings& given, const Communicator& group);

/// Gives a new run's model the weights of --init_from, or else the pretrained ones, if it is to have any. Collective.
void load_initial_weights(const Model& model, const TrainConfig& config, const Split& train, const Communicator& group);

}  // namespace wsol
