#include "wsol/train/learner.hpp"

namespace wsol {

Learner::Learner(const TrainConfig& config, Classes classes, const at::TensorOptions& options, TensorGroup group)
    : model(config.model, classes, config.seed, options),
      optimiser(model.weights, config.optimiser),
      schedule(config),
      pass{.is_training = true,
           .syncs_batch_norm = config.sync_bn,
           .group = std::move(group),
           .seed = static_cast<std::uint64_t>(config.seed),
           .norm_group_size = config.norm_group_size},
      precision(precision_named(config.precision)),
      reducer_(optimiser.parameters(), pass.group) {
  // Seeded values may still round differently on different processors.
  for (const auto& weight : model.weights) pass.group.broadcast(weight.value);
}

at::Tensor Learner::step(const Inputs& inputs, const Share& share, std::int64_t step, int epoch) {
  const PrecisionScope in_training_precision(precision);
  pass.begin_step(step, share);
  const auto loss = model.method->loss(inputs, pass);
  reducer_.backward(loss);
  optimiser.step(schedule.rate(step, epoch), step);
  loss_terms = model.method->finish_step();
  return loss.detach();
}

void Learner::agree_on_statistics() const {
  for (const auto& weight : model.weights) {
    if (weight.role == Role::buffer) pass.group.broadcast(weight.value);
  }
  pass.group.confirm();
}

}  // namespace wsol
