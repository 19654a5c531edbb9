#include "wsol/train/learner.hpp"

namespace wsol {

Learner::Learner(const TrainConfig& config, Classes classes, const at::TensorOptions& options, TensorGroup group)
    : model(config.model, classes, config.seed, options),
      optimiser(model.weights, config.optimiser),
      pass{.is_training = true,
           .syncs_batch_norm = config.sync_bn,
           .group = std::move(group),
           .seed = static_cast<std::uint64_t>(config.seed)},
      reducer_(optimiser.parameters(), pass.group) {
  // Seeded values may still round differently on different processors.
  for (const auto& weight : model.weights) pass.group.broadcast(weight.value);
}

at::Tensor Learner::step(const Inputs& inputs, const Share& share, std::int64_t step, int epoch) {
  pass.step = step;
  pass.first_position = share.first;
  pass.batch_size = share.batch_size;
  const auto loss = model.method->loss(inputs, pass);
  reducer_.backward(loss);
  optimiser.step(epoch);
  return loss.detach();
}

void Learner::agree_on_statistics() const {
  for (const auto& weight : model.weights) {
    if (!pass.syncs_batch_norm && weight.role == Role::buffer) pass.group.broadcast(weight.value);
  }
}

}  // namespace wsol
