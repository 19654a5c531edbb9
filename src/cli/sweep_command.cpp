#include <csignal>

#include "commands.hpp"
#include "wsol/core/log.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/sweep/sweep.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

Status sweep_command(std::span<const std::string> arguments, const Communicator& world) {
  SweepOptions options;
  TrainConfig defaults;
  std::string config_file;
  Flags flags;
  options.add_flags(flags);
  const auto own_flags = flags.values();
  flags.add("config", &config_file, "a file of name = value lines, which stay fixed as flags do");
  defaults.add_flags(flags);
  if (wants_help(arguments)) {
    log::info(
        "Usage: [mpirun -np N] wsol_dist sweep --dataset NAME [--trials N] [--ranks_per_trial K] [--flag value]...\n\n"
        "Searches on val and tests each winner once. Training flags that are given stay fixed. The same command\n"
        "continues an interrupted sweep, and more --trials extend it.\n\n"
        "  mpirun -np 16 wsol_dist sweep --dataset CUB --wsol_method adl --ranks_per_trial 4\n"
        "  wsol_dist sweep --space paper --dry_run\n{}",
        flags.help());
    return Status::success;
  }
  if (const auto* own = method_from_file(); own != nullptr && own->file->may_differ) {
    throw InputError("a sweep compares trials of one method, so it takes no --allow_edited_method");
  }
  catch_stop_signals({SIGUSR1, SIGUSR2});
  auto fixed = read_training_flags(flags, arguments);
  flags.apply(fixed);
  std::erase_if(fixed, [&](const auto& flag) { return own_flags.contains(flag.first); });
  return sweep(options, fixed, world);
}

}  // namespace wsol
