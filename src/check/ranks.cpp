#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include "wsol/check/comparisons.hpp"
#include "wsol/check/samples.hpp"
#include "wsol/models/batch_norm.hpp"
#include "wsol/train/learner.hpp"

namespace wsol {
namespace {

/// A batch that gives each rank two groups of two when they line up, and uneven shares when they do not.
struct Grouping {
  const char* name;
  std::int64_t norm_group_size;
  std::int64_t samples_beyond_four_a_rank;

  std::int64_t batch_size(int ranks) const { return (std::int64_t{4} * ranks) + samples_beyond_four_a_rank; }
  Share share(std::int64_t samples, const TensorGroup& ranks) const {
    return share_of(samples, ranks.rank(), ranks.size(),
                    share_unit(batch_size(ranks.size()), norm_group_size, ranks.size()));
  }
};

constexpr std::array groupings{Grouping{"one group", 0, 1}, Grouping{"groups within ranks", 2, 0},
                               Grouping{"groups across ranks", 3, 1}};

struct NormOutcome {
  at::Tensor output;
  at::Tensor input_gradient;
  BatchNormState state;
};

/// One batch-norm layer, forwards and backwards, on `share` of a batch whose samples differ in mean and spread.
NormOutcome run_batch_norm(const Grouping& grouping, const Share& share, const TensorGroup& ranks,
                           at::ScalarType rounded_to, const at::TensorOptions& options) {
  constexpr std::int64_t channels = 80;
  const auto generator = at::detail::createCPUGenerator(2);
  const auto noise = [&](at::IntArrayRef shape) { return at::randn(shape, generator, at::kFloat); };
  const auto activations = [&] {
    const auto whole = noise({share.batch_size, channels, 9, 9}) + noise({share.batch_size, channels, 1, 1});
    return whole.narrow(0, share.first, share.count)
        .to(rounded_to)
        .to(options)
        .contiguous(at::MemoryFormat::ChannelsLast);
  };
  const auto input = activations().requires_grad_();
  const auto output_gradient = activations();
  const auto wide = options.dtype(at::promote_types(options.dtype().toScalarType(), at::kFloat));
  const BatchNormState state{noise({channels}).to(wide).requires_grad_(), noise({channels}).to(wide).requires_grad_(),
                             at::zeros({channels}, wide), at::zeros({channels}, wide), 1e-5};
  Pass pass{.is_training = true, .group = ranks, .norm_group_size = grouping.norm_group_size};
  pass.begin_step(0, share);
  GradientReducer reducer({state.scale, state.shift}, ranks);
  const auto output = batch_norm(input, state, pass);
  reducer.backward((output * output_gradient).sum());
  return {output, input.grad() / ranks.size(), state};  // The reducer scales the loss up, since it averages.
}

Finding check_statistics(const Grouping& grouping, Precision precision, const TensorGroup& ranks, at::Device device) {
  Finding finding{.subject = fmt::format("batch statistics, {}", grouping.name),
                  .precision = std::string(name_of(precision)),
                  .tolerance = tolerance_of(precision)};
  const auto type = compute_type(precision);
  const auto share = grouping.share(grouping.batch_size(ranks.size()), ranks);
  const auto actual = run_batch_norm(grouping, share, ranks, type, at::device(device).dtype(type));
  const auto alone = run_batch_norm(grouping, share_of(share.batch_size, 0, 1), {}, type, at::kDouble);
  compare(finding, "output", actual.output, alone.output.narrow(0, share.first, share.count));
  compare(finding, "input gradient", actual.input_gradient, alone.input_gradient.narrow(0, share.first, share.count));
  compare(finding, "gradient of the scale", actual.state.scale.grad(), alone.state.scale.grad());
  compare(finding, "gradient of the shift", actual.state.shift.grad(), alone.state.shift.grad());
  if (ranks.rank() == 0) {
    compare(finding, "running mean", actual.state.running_mean, alone.state.running_mean);
    compare(finding, "running variance", actual.state.running_variance, alone.state.running_variance);
  }
  return finding;
}

/// Gradients that fill several buckets, and whose sums are known.
Finding check_gradient_sum(const TensorGroup& ranks, at::Device device) {
  Finding finding{.subject = "sum of gradients", .precision = "fp32", .tolerance = 1e-5};
  const auto pattern = at::linspace(1, 2, 512 * 512 * 9, device).view({512, 512, 3, 3});
  std::vector<at::Tensor> parameters(6);
  for (auto& parameter : parameters)
    parameter = at::zeros_like(pattern, {}, at::MemoryFormat::ChannelsLast).requires_grad_();
  GradientReducer reducer(parameters, ranks);
  auto loss = pattern.new_zeros({});
  for (int i = 0; i < std::ssize(parameters); ++i) {
    loss = loss + (parameters[i] * pattern).sum() * ((ranks.rank() + 1) * (i + 1));
  }
  reducer.backward(loss);
  const int sum_over_ranks = ranks.size() * (ranks.size() + 1) / 2;
  for (int i = 0; i < std::ssize(parameters); ++i) {
    compare(finding, fmt::format("gradient {}", i), parameters[i].grad(), pattern * (sum_over_ranks * (i + 1)));
  }
  return finding;
}

/// A full batch, a smaller one, and one that leaves every rank but the first with nothing. In float64, in which the
/// order of sums does not show.
Finding check_steps(const Grouping& grouping, const TensorGroup& ranks, at::Device device, int side = 64) {
  Finding finding{
      .subject = fmt::format("steps of every method, {}", grouping.name), .precision = "fp64", .tolerance = 1e-8};
  const auto doubles = at::device(device).dtype(at::kDouble);
  const auto full = grouping.batch_size(ranks.size());
  const auto* own = method_from_file();
  if (own != nullptr) finding.subject = fmt::format("steps of {}, {}", own->name, grouping.name);
  for (const auto& method : own != nullptr ? std::span(own, 1) : std::span<const MethodInfo>(methods())) {
    TrainConfig config;
    config.model.architecture = tiny_backbone_for(method.name);
    config.model.stochastic_depth = 0.3;
    config.model.wsol_method = method.name;
    config.model.crop_size = side;
    config.optimiser.lr = own != nullptr ? 1e-4 : 0.01;  // A deep network would magnify even this rounding.
    config.norm_group_size = static_cast<int>(grouping.norm_group_size);
    Learner together(config, {sample_class_count}, doubles, ranks);
    Learner alone(config, {sample_class_count}, doubles, {});
    for (std::size_t i = 0; i < alone.model.weights.size(); ++i) {  // The root's, as `together` has.
      alone.model.weights[i].value.detach().copy_(together.model.weights[i].value.detach());
    }
    std::int64_t step = 0;
    for (const auto samples : {full, full - 3, std::int64_t{1}}) {
      const auto inputs = converted(sample_inputs(samples, config.model.crop_size, step), doubles);
      const auto share = grouping.share(samples, ranks);
      const auto loss = together.step(part_of(inputs, share), share, step, 1);
      ranks.all_reduce(loss);
      compare(finding, method.name + ": loss", loss, alone.step(inputs, share_of(samples, 0, 1), step, 1));
      ++step;
    }
    together.agree_on_statistics();
    for (std::size_t i = 0; i < alone.model.weights.size(); ++i) {
      const auto& weight = alone.model.weights[i];
      compare(finding, method.name + ": " + weight.name, together.model.weights[i].value, weight.value);
    }
  }
  return finding;
}

/// Ranks cut a split into other batches, so an image's map must not depend on its neighbours, or on chance.
Finding check_maps_of_single_images(const MethodInfo& method, at::Device device, int side) {
  Finding finding{
      .subject = fmt::format("maps of {} in other batches", method.name), .precision = "fp64", .tolerance = 1e-8};
  const auto doubles = at::device(device).dtype(at::kDouble);
  ModelConfig config;
  config.wsol_method = method.name;
  const Model model(config, {sample_class_count}, 0, doubles);
  const auto inputs = converted(sample_inputs(3, side, 0), doubles);
  const auto together = model.method->predict(inputs);
  const auto last = model.method->predict(part_of(inputs, share_of(3, 2, 3)));
  compare(finding, "logits", last.logits, together.logits.narrow(0, 2, 1));
  compare(finding, "maps", last.maps, together.maps.narrow(0, 2, 1));
  return finding;
}

}  // namespace

std::vector<Finding> check_method_file(int side, const TensorGroup& ranks, const Device& device) {
  std::vector findings{check_maps_of_single_images(*method_from_file(), torch_device(device), side)};
  for (const auto& grouping : groupings) findings.push_back(check_steps(grouping, ranks, torch_device(device), side));
  return findings;
}

std::vector<Finding> check_ranks(std::span<const Precision> precisions, const TensorGroup& ranks,
                                 const Device& device) {
  std::vector findings{check_gradient_sum(ranks, torch_device(device))};
  for (const auto& grouping : groupings) {
    for (const auto precision : precisions) {
      if (precision == Precision::tf32) continue;  // Batch norm multiplies no matrices.
      findings.push_back(check_statistics(grouping, precision, ranks, torch_device(device)));
    }
    findings.push_back(check_steps(grouping, ranks, torch_device(device)));
  }
  return findings;
}

}  // namespace wsol
