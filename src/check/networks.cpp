#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include "tape.hpp"
#include "wsol/check/comparisons.hpp"
#include "wsol/check/samples.hpp"
#include "wsol/inference/extractors.hpp"
#include "wsol/train/learner.hpp"

namespace wsol {
namespace {

TrainConfig training_of(const ModelConfig& model) {
  TrainConfig config;
  config.model = model;
  // Steps so large that storing a weight in fp32 rounds away no part of its update that matters.
  config.optimiser.lr = 1;
  config.optimiser.weight_decay = 0.01;
  return config;
}

/// The seeded weights, with scales, shifts and statistics moved off 1 and 0, at which a fault in their use would hide.
std::vector<at::Tensor> varied_weights(const Weights& weights) {
  const auto generator = at::detail::createCPUGenerator(1);
  std::vector<at::Tensor> varied;
  for (const auto& weight : weights) {
    auto value = weight.value.detach().cpu().clone();
    if (value.dim() == 1) value += at::empty_like(value).uniform_(-0.1, 0.1, generator);
    varied.push_back(value);
  }
  return varied;
}

void restart(const Learner& learner, const std::vector<at::Tensor>& weights) {
  for (std::size_t i = 0; i < weights.size(); ++i) learner.model.weights[i].value.detach().copy_(weights[i]);
  for (const auto& state : learner.optimiser.momenta()) state.value.zero_();
}

/// One network on the device, and the same in float64 on the CPU.
class Twins {
 public:
  Twins(const NetworkCase& network, const Device& device)
      : network_(network),
        device_(torch_device(device)),
        tested_(training_of(network.model), {sample_class_count}, device_, {}),
        exact_(training_of(network.model), {sample_class_count}, at::kDouble, {}),
        initial_(varied_weights(tested_.model.weights)) {}

  Finding check(Precision precision) {
    Finding finding{.subject = network_.model.architecture + " " + network_.model.wsol_method,
                    .precision = std::string(name_of(precision)),
                    .tolerance = tolerance_of(precision)};
    const auto seed = static_cast<std::int64_t>(precision);  // So that methods' coins fall in several ways.
    inputs_ = converted(sample_inputs(network_.batch_size, network_.model.crop_size, seed),
                        at::device(device_).dtype(compute_type(precision)));
    exact_inputs_ = converted(inputs_, at::kDouble);
    tested_.precision = precision;
    restart(tested_, initial_);
    restart(exact_, initial_);
    compare_predictions(finding);
    compare_steps(finding, seed);
    return finding;
  }

 private:
  void compare_predictions(Finding& finding) {
    const at::NoGradGuard no_gradients;
    const PrecisionScope in_precision(tested_.precision);
    Prediction actual;
    Prediction expected;
    const auto predict = [&] { actual = tested_.model.method->predict(inputs_); };
    const auto predict_exactly = [&] { expected = exact_.model.method->predict(exact_inputs_); };
    if (tested_.precision == Precision::fp32) {  // Scores come from fp32, which is held to float64 from end to end.
      predict();
      predict_exactly();
    } else {
      tape_.record(predict);
      tape_.replay(predict_exactly, finding);
    }
    if (expected.logits.defined()) compare(finding, "logits", actual.logits, expected.logits);
    compare(finding, "maps", actual.maps, expected.maps);
  }

  void compare_steps(Finding& finding, std::int64_t step) {
    const auto share = share_of(network_.batch_size, 0, 1);
    at::Tensor loss;
    at::Tensor exact_loss;
    tape_.record([&] { loss = tested_.step(inputs_, share, step, 1); }, network_.faulty_layer);
    tape_.replay([&] { exact_loss = exact_.step(exact_inputs_, share, step, 1); }, finding);
    compare(finding, "loss", loss, exact_loss);
    for (std::size_t i = 0; i < initial_.size(); ++i) {
      const auto& name = tested_.model.weights[i].name;
      const auto& actual = tested_.model.weights[i].value;
      const auto& expected = exact_.model.weights[i].value;
      if (expected.requires_grad()) compare(finding, "gradient of " + name, actual.grad(), expected.grad());
      compare(finding, "update of " + name, actual.detach().cpu() - initial_[i], expected.detach() - initial_[i]);
    }
  }

  NetworkCase network_;
  at::Device device_;
  Learner tested_;
  Learner exact_;
  std::vector<at::Tensor> initial_;
  Inputs inputs_;
  Inputs exact_inputs_;
  Tape tape_;
};

}  // namespace

std::vector<Finding> check_network(const NetworkCase& network, std::span<const Precision> precisions,
                                   const Device& device) {
  Twins twins(network, device);
  std::vector<Finding> findings;
  for (const auto precision : precisions) findings.push_back(twins.check(precision));
  return findings;
}

Finding check_adamw(const Device& device) {
  Finding finding{.subject = "AdamW", .precision = "fp32", .tolerance = tolerance_of(Precision::fp32)};
  const auto update_with = [](const at::TensorOptions& options) {
    const auto generator = at::detail::createCPUGenerator(3);
    const auto noise = [&] {
      return at::randn({64, 64, 3, 3}, generator).to(options).contiguous(at::MemoryFormat::ChannelsLast);
    };
    const auto initial = noise();
    const Weight weight{.name = "weight", .role = Role::features, .value = initial.clone().requires_grad_()};
    Optimiser optimiser({weight}, {.weight_decay = 0.05, .name = "adamw"});
    for (int step = 0; step < 2; ++step) {
      weight.value.mutable_grad() = noise();
      optimiser.step(0.1, step);
    }
    return weight.value.detach() - initial;
  };
  compare(finding, "update", update_with(torch_device(device)), update_with(at::kDouble));
  return finding;
}

Finding check_extractors(const ModelConfig& network, const Device& device) {
  // Ten times a layer's allowance, since these run from end to end and some divide by a sum that nearly cancels.
  Finding finding{.subject = network.architecture + " extractors",
                  .precision = "fp32",
                  .tolerance = 10 * tolerance_of(Precision::fp32)};
  const Model tested(network, {sample_class_count}, 0, torch_device(device));
  const Model exact(network, {sample_class_count}, 0, at::kDouble);
  const auto inputs =
      converted(sample_inputs(2, network.crop_size, 0), at::device(torch_device(device)).dtype(at::kFloat));
  const auto& backbone = find_architecture(network.architecture);
  for (const auto& extractor : extractors()) {
    if (!backbone.has(extractor.needs)) continue;
    const Extraction extraction{extractor.name, extractor.default_layer_from_end < 0 ? "" : backbone.layers[1]};
    compare(finding, extractor.name, extract(extraction, network, *tested.method, inputs).maps,
            extract(extraction, network, *exact.method, converted(inputs, at::kDouble)).maps);
  }
  return finding;
}

}  // namespace wsol
