#include "wsol/check/check.hpp"

#include <ATen/Parallel.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "wsol/check/comparisons.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/models/architectures.hpp"

namespace wsol {
namespace {

std::vector<Precision> precisions_of(const Device& device, bool includes_emulated) {
  std::vector precisions{Precision::fp32};
  if (device.gpu) precisions.push_back(Precision::tf32);
  if (device.has_native_bf16 || includes_emulated) precisions.push_back(Precision::bf16);
  return precisions;
}

NetworkCase network_case(const std::string& architecture, const std::string& method, const CheckOptions& options) {
  NetworkCase network;
  network.model.architecture = architecture;
  network.model.wsol_method = method;
  network.model.method_values["adl_drop_rate"] = 0.5;  // So that both of its branches are taken.
  const auto& backbone = find_architecture(architecture);
  constexpr int least_side = 64;
  network.model.crop_size = (least_side + backbone.patch_size - 1) / backbone.patch_size * backbone.patch_size;
  if (backbone.has(ability::tokens)) network.model.stochastic_depth = 0.3;
  if (options.plants_fault) network.faulty_layer = 2;
  return network;
}

bool is_tiny(const std::string& architecture) { return architecture.starts_with("tiny"); }

bool is_wanted(const std::string& architecture, const std::string& method, const CheckOptions& options) {
  if (!options.architecture.empty() || !options.method.empty()) {
    return (options.architecture.empty() || options.architecture == architecture) &&
           (options.method.empty() || options.method == method);
  }
  // Between them, these have every kind of layer.
  static const std::set<std::string> smaller_set{"resnet50 cam", "vgg16 acol", "inception_v3 cam"};
  // These only repeat the layers of a smaller relative, and float64 takes seconds for each of their cases.
  static const std::set<std::string> larger_relatives{"resnet34",  "resnet101", "resnet152",  "deit_small",
                                                      "deit_base", "vit_base",  "dinov2_base"};
  if (options.is_full) return method == "cam" || !larger_relatives.contains(architecture);
  return is_tiny(architecture) || smaller_set.contains(architecture + " " + method);
}

std::vector<NetworkCase> network_cases(const CheckOptions& options) {
  std::vector<NetworkCase> cases;
  for (const auto& method : methods()) {
    for (const auto& architecture : architecture_names(method.needs)) {
      if (is_wanted(architecture, method.name, options))
        cases.push_back(network_case(architecture, method.name, options));
    }
  }
  if (cases.empty()) throw InputError("{} does not work with {}", options.method, options.architecture);
  // cuDNN chooses its kernels by shape, so the most common run is checked at its own size too.
  if (options.is_full && options.architecture.empty() && options.method.empty()) {
    auto& real_size = cases.emplace_back(network_case("resnet50", "cam", options));
    real_size.model.crop_size = 224;
    real_size.model.large_feature_map = true;
  }
  return cases;
}

/// Every rank's findings, in the order of the ranks. Collective.
std::vector<Finding> gather_findings(const std::vector<Finding>& own, const Communicator& world) {
  std::string lines;
  for (const auto& finding : own) {
    lines += fmt::format("{}\n{}\n{}\n{}\n{}\n", finding.subject, finding.precision, finding.worst, finding.error,
                         finding.tolerance);
  }
  std::vector<Finding> all;
  for (const auto& part : world.all_gather(lines)) {
    std::istringstream stream(part);
    const auto next_line = [&] {
      std::string line;
      std::getline(stream, line);
      return line;
    };
    while (stream.peek() != EOF) {
      all.push_back({next_line(), next_line(), next_line(), std::stod(next_line()), std::stod(next_line())});
    }
  }
  return all;
}

/// Of the findings that several ranks made on one subject, the worst.
std::vector<Finding> worst_of_each(std::vector<Finding> findings) {
  const auto topic = [](const Finding& finding) { return std::tie(finding.subject, finding.precision); };
  std::ranges::sort(findings, std::greater(), &Finding::error);
  std::ranges::stable_sort(findings, std::less(), topic);
  findings.erase(std::ranges::unique(findings, std::equal_to(), topic).begin(), findings.end());
  return findings;
}

}  // namespace

CheckReport run_checks(const CheckOptions& options, const Device& device, const Communicator& world) {
  const TensorGroup ranks(world, device);
  if (method_from_file() != nullptr) {
    return {worst_of_each(gather_findings(check_method_file(options.crop_size, ranks, device), world))};
  }
  const auto cases = network_cases(options);
  CheckReport report;
  if (options.measures_speeds) report.speeds = measure_speeds(precisions_of(device, false), ranks, device);

  if (device.gpu) at::set_num_threads(cores_of_rank());  // For float64 on the CPU, which takes most of the time.
  auto own = check_ranks(precisions_of(device, true), ranks, device);
  own.push_back(check_adamw(device));
  world.together([&] {
    Progress progress("Checking", (std::ssize(cases) + world.size() - 1) / world.size(), "networks");
    for (std::size_t i = world.rank(); i < cases.size(); i += world.size()) {
      // bf16 without the hardware for it is too slow for the smaller set's real backbones.
      const auto precisions = precisions_of(device, options.is_full || is_tiny(cases[i].model.architecture));
      std::ranges::move(check_network(cases[i], precisions, device), std::back_inserter(own));
      if (is_tiny(cases[i].model.architecture) && cases[i].model.wsol_method == "cam")
        own.push_back(check_extractors(cases[i].model, device));
      progress.advance(1);
    }
  });
  report.findings = worst_of_each(gather_findings(own, world));
  return report;
}

}  // namespace wsol
