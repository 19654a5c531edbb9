#pragma once

#include <optional>
#include <span>

#include "wsol/check/findings.hpp"
#include "wsol/dist/precision.hpp"
#include "wsol/dist/tensor_group.hpp"
#include "wsol/methods/model_config.hpp"

/// The parts of `wsol_dist check`.
namespace wsol {

/// What rounding may cost one layer. Each is several times the largest error seen, and far below a fifth.
double tolerance_of(Precision precision);

/// Keeps `quantity` as the finding's worst if its error is the largest so far.
void compare(Finding& finding, const std::string& quantity, const at::Tensor& actual, const at::Tensor& expected);

struct NetworkCase {
  ModelConfig model;
  std::int64_t batch_size = 2;
  /// Plants a fault: this layer, counted from 0 in the order of use, gives gradients that are a fifth too small.
  std::optional<int> faulty_layer;
};

/// For each precision, compares a prediction and a training step on the device with float64 on the CPU: logits, maps,
/// loss, each layer's output and input gradient, and each weight's gradient and update.
std::vector<Finding> check_network(const NetworkCase& network, std::span<const Precision> precisions,
                                   const Device& device);

/// Compares two steps of AdamW on given gradients with float64 on the CPU. The networks are checked with SGD, since
/// AdamW blows up the rounding in a gradient that is near 0.
Finding check_adamw(const Device& device);

/// Compares the maps of every extractor that suits the network with float64 on the CPU.
Finding check_extractors(const ModelConfig& network, const Device& device);

/// Compares batch statistics, the sum of gradients and some steps of every method on these ranks with one rank.
/// The findings are this rank's own. Collective.
std::vector<Finding> check_ranks(std::span<const Precision> precisions, const TensorGroup& ranks, const Device& device);

/// Compares steps of the method of --method_file on these ranks with one rank, and its maps in batches of other sizes.
/// `side` is its input's. The findings are this rank's own. Collective.
std::vector<Finding> check_method_file(int side, const TensorGroup& ranks, const Device& device);

/// Training speed in each precision, and the bandwidth between the ranks. Collective.
std::vector<Measurement> measure_speeds(std::span<const Precision> precisions, const TensorGroup& ranks,
                                        const Device& device);

}  // namespace wsol
