#include <algorithm>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "wsol/check/check.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/text.hpp"
#include "wsol/core/version.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/models/architectures.hpp"
#include "wsol/records/output.hpp"

namespace wsol {
namespace {

constexpr std::string_view json_heading = "{\n  \"format\": \"wsol_dist check\"";

std::string format_check(const CheckReport& report) {
  std::vector<std::vector<std::string>> findings{{"Check", "Precision", "Error", "Allowed", "Outcome"}};
  std::string failures;
  for (const auto& finding : report.findings) {
    findings.push_back({finding.subject, finding.precision, fmt::format("{:.1e}", finding.error),
                        fmt::format("{:.0e}", finding.tolerance), finding.passed() ? "ok" : "FAILED"});
    if (!finding.passed())
      failures += fmt::format("{} in {} is furthest off at: {}\n", finding.subject, finding.precision, finding.worst);
  }
  std::vector<std::vector<std::string>> speeds{{"Speed", "", ""}};
  for (const auto& speed : report.speeds)
    speeds.push_back({speed.subject, fmt::format("{:.1f}", speed.value), speed.unit});
  return fmt::format("\n{}\n\n{}{}", format_table(findings), report.speeds.empty() ? "" : format_table(speeds) + "\n\n",
                     failures);
}

std::string check_as_json(const CheckReport& report, const Device& device, int ranks) {
  nlohmann::ordered_json json{{"format", "wsol_dist check"}, {"format_version", 1}, {"passed", report.passed()},
                              {"device", device.name()},     {"ranks", ranks},      {"versions", versions()}};
  for (const auto& finding : report.findings) {
    json["checks"].push_back({{"subject", finding.subject},
                              {"precision", finding.precision},
                              {"worst", finding.worst},
                              {"error", finding.error},
                              {"tolerance", finding.tolerance},
                              {"passed", finding.passed()}});
  }
  for (const auto& speed : report.speeds) {
    json["speeds"].push_back({{"subject", speed.subject}, {"value", speed.value}, {"unit", speed.unit}});
  }
  return json.dump(2) + "\n";
}

}  // namespace

Status check_command(std::span<const std::string> arguments, const Communicator& world) {
  std::string device_name = "auto";
  fs::path output;
  CheckOptions options;
  Flags flags;
  flags.add("device", &device_name, "what to check").choices({"auto", "cpu", "cuda"});
  flags.add("output", &output, "also write the findings to this JSON file");
  flags.add("full", &options.is_full, "every backbone, every method and every precision").default_text("TRUE on a GPU");
  flags.add("architecture", &options.architecture, "only this backbone, with every method")
      .choices(architecture_names());
  std::vector<std::string> method_names;
  for (const auto& method : methods()) method_names.push_back(method.name);
  flags.add("wsol_method", &options.method, "only this method, on every backbone").choices(method_names);
  flags.add("speeds", &options.measures_speeds, "also time resnet50's training, and the links between the ranks");
  flags.add("crop_size", &options.crop_size, "the side of the images that a --method_file is given").range(64, 2048);
  flags.add("plant_fault", &options.plants_fault, "make a layer's gradient a fifth off, to see the check fail");
  if (wants_help(arguments)) {
    log::info(
        "Usage: [mpirun -np N] wsol_dist check [--flag value]...\n\n"
        "Compares the networks on this device with float64 on the CPU, and these ranks with one rank, and times them.\n"
        "It needs no data and no network. The exit status is 0 only if every check passed.\n{}",
        flags.help());
    return Status::success;
  }
  const auto given = flags.parse(arguments);
  flags.apply(given);
  if (method_from_file() != nullptr &&
      (options.plants_fault || !options.method.empty() || !options.architecture.empty())) {
    throw InputError(
        "with --method_file that method alone is checked; leave out --architecture, --wsol_method and --plant_fault");
  }
  if (!output.empty()) {
    world.on_root([&] {
      Output().claim_file("--output", output,
                          [](const fs::path& file) { return file_starts_with(file, json_heading); });
      check_writable("--output", output);
    });
  }
  const Stopwatch elapsed;
  const auto device = choose_device(device_name, world, /*may_share_gpus=*/true);
  if (!given.contains("full")) options.is_full = device.gpu.has_value();

  constexpr double timeout_seconds = 900;
  const auto report = run_checks(options, device, world.with_timeout(timeout_seconds));
  log::info("{}{} of {} checks passed on {} with {} ranks, in {}", format_check(report),
            std::ranges::count_if(report.findings, &Finding::passed), report.findings.size(), device.name(),
            world.size(), format_duration(elapsed.seconds()));
  if (method_from_file() != nullptr && world.size() == 1) {
    log::info("One rank was compared with itself. To see whether the method depends on the ranks, use mpirun -np 3");
  }
  if (!output.empty()) world.on_root([&] { write_file(output, check_as_json(report, device, world.size())); });
  return report.passed() ? Status::success : Status::failure;
}

}  // namespace wsol
