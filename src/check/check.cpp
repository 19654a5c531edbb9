#include "wsol/check/check.hpp"

#include <ATen/Parallel.h>

#include <algorithm>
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
  network.model.crop_size = 64;
  if (options.plants_fault) network.faulty_layer = 2;
  return network;
}

std::vector<NetworkCase> network_cases(const CheckOptions& options) {
  // Between them, these have every kind of layer.
  const std::map<std::string, std::string> method_of_smaller_set{
      {"resnet50", "cam"}, {"vgg16", "acol"}, {"inception_v3", "cam"}};
  std::vector<NetworkCase> cases;
  for (const auto& architecture : architecture_names()) {
    for (const auto& method : methods()) {
      const auto chosen = method_of_smaller_set.find(architecture);
      if (options.is_full || architecture == "tiny" ||
          (chosen != method_of_smaller_set.end() && chosen->second == method.name)) {
        cases.push_back(network_case(architecture, method.name, options));
      }
    }
  }
  if (options.is_full) {  // cuDNN chooses its kernels by shape, so the most common run is checked at its own size too.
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
  CheckReport report{.speeds = measure_speeds(precisions_of(device, false), ranks, device)};

  if (device.gpu) at::set_num_threads(cores_of_rank());  // For float64 on the CPU, which takes most of the time.
  auto own = check_ranks(precisions_of(device, true), ranks, device);
  const auto cases = network_cases(options);
  world.together([&] {
    Progress progress("Checking", (std::ssize(cases) + world.size() - 1) / world.size(), "networks");
    for (std::size_t i = world.rank(); i < cases.size(); i += world.size()) {
      // bf16 without the hardware for it is too slow for the smaller set's real backbones.
      const auto precisions = precisions_of(device, options.is_full || cases[i].model.architecture == "tiny");
      std::ranges::move(check_network(cases[i], precisions, device), std::back_inserter(own));
      progress.advance(1);
    }
  });
  report.findings = worst_of_each(gather_findings(own, world));
  return report;
}

}  // namespace wsol
