#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/eval/command.hpp"

namespace wsol {

Status evaluate_command(std::span<const std::string> arguments, const Communicator& world) {
  EvaluateCommand command;
  Flags flags;
  command.add_flags(flags);
  if (wants_help(arguments)) {
    log::info(
        "Usage: wsol_dist evaluate --dataset NAME --split val|test --output FILE.json\n"
        "                          (--scoremap_root PATH | --baseline center)\n{}",
        flags.help());
    return Status::success;
  }
  flags.apply(expand_box_v2_metric(flags.parse(arguments)));
  command.run(*open_map_source(command.source), 0, flags.values(), world);
  return Status::success;
}

}  // namespace wsol
