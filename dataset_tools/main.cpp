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
};

constexpr auto commands = std::to_array<Command>({
    {"fetch", "download a benchmark's lists and images, or pretrained weights", fetch_command},
    {"lists", "make the lists of your own dataset from its folders, with COCO, VOC or YOLO boxes, or masks",
     lists_command},
    {"pack", "pack images and truth into shards, from folders or archives", pack_command},
    {"verify", "check a dataset's shards, and compare them with its lists, images and masks", verify_command},
    {"info", "print a dataset's splits, and draw a contact sheet of its truth", info_command},
    {"demo", "generate the small datasets Shapes (boxes) and ShapesMasks (masks)", demo_command},
});

std::string overview() {
  std::string text = "usage: wsol_data COMMAND --dataset NAME [flags]\n\n";
  for (const auto& command : commands) text += fmt::format("  {:8}{}\n", command.name, command.summary);
  return text + "\nwsol_data COMMAND --help lists the flags. Under mpirun, the ranks share pack and verify.";
}

void dispatch(std::span<const std::string> arguments, const Communicator& world) {
  if (arguments.empty()) throw InputError("no command was given\n{}", overview());
  if (wants_help(arguments.first(1))) return log::info("{}", overview());
  if (arguments[0] == "--version") return log::info("{}", format_versions());
  const auto* command = std::ranges::find(commands, arguments[0], &Command::name);
  if (command == commands.end()) throw InputError("unknown command '{}'\n{}", arguments[0], overview());
  Invocation call{world, arguments.subspan(1), fmt::format("wsol_data {}: {}", command->name, command->summary)};
  call.flags.section("Dataset");
  call.data.add_flags(call.flags);
  call.flags.add("split", &call.split, "only this split").choices({"train", "val", "test"});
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
