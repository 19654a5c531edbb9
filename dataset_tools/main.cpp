#include <algorithm>
#include <array>

#include "commands.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/core/version.hpp"
#include "wsol/dist/job.hpp"

namespace wsol {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  void (*run)(Invocation&);
  std::vector<std::string_view> examples;  ///< Their flags.
};

const auto commands = std::to_array<Command>({
    {"fetch",
     "Download a benchmark's lists and images, or pretrained weights",
     fetch_command,
     {"--dataset CUB --architecture resnet50", "--dataset ImageNet --images FALSE"}},
    {"lists",
     "Make the lists of your own dataset from its folders and annotations",
     lists_command,
     {"--dataset Mine", "--dataset Mine --boxes dataset/Mine --overwrite",
      "--dataset Pets --masks dataset/Pets/trimaps --mask_foreground 1 --mask_ignore 3"}},
    {"pack",
     "Pack images and truth into shards, from folders or archives",
     pack_command,
     {"--dataset CUB", "--dataset ImageNet --split train --storage resized"}},
    {"verify", "Check a dataset's shards, and compare them with their sources", verify_command, {"--dataset CUB"}},
    {"info",
     "Print a dataset's splits, and draw a contact sheet of its truth",
     info_command,
     {"--dataset Mine --contact_sheet truth.png"}},
    {"demo", "Generate the small datasets Shapes (boxes) and ShapesMasks (masks)", demo_command, {"--classes 6"}},
});

std::string overview() {
  std::string text = "Usage: wsol_data COMMAND [--flag value]...\n\n";
  for (const auto& command : commands) text += fmt::format("  {:8}{}\n", command.name, command.summary);
  return text + "\nwsol_data COMMAND --help lists the flags. Under mpirun, the ranks share pack and verify.";
}

std::string usage_of(const Command& command) {
  auto text = fmt::format("Usage: wsol_data {} [--flag value]...\n\n{}.\n", command.name, command.summary);
  for (const auto example : command.examples) text += fmt::format("\n  wsol_data {} {}", command.name, example);
  return text;
}

void dispatch(std::span<const std::string> arguments, const Communicator& world) {
  if (arguments.empty()) throw InputError("no command was given\n{}", overview());
  if (wants_help(arguments.first(1))) return log::info("{}", overview());
  if (arguments[0] == "--version") return log::info("{}", format_versions());
  const auto* command = std::ranges::find(commands, arguments[0], &Command::name);
  if (command == commands.end()) throw InputError("unknown command '{}'\n{}", arguments[0], overview());
  Invocation call{world, arguments.subspan(1), usage_of(*command)};
  call.flags.section("This command");
  command->run(call);
}

}  // namespace
}  // namespace wsol

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return wsol::run_job([&](const wsol::Communicator& world) {
    wsol::dispatch(arguments, world);
    return wsol::Status::success;
  });
}
