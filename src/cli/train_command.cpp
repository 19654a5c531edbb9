#include <csignal>

#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/records/repeats_layout.hpp"
#include "wsol/sweep/repeats.hpp"
#include "wsol/train/initial_weights.hpp"
#include "wsol/train/method_identity.hpp"
#include "wsol/train/run.hpp"

namespace wsol {

Settings read_training_flags(const Flags& flags, std::span<const std::string> arguments) {
  auto given = expand_box_v2_metric(flags.parse(arguments));
  const auto file = given.extract("config");
  if (!file) return with_method_file(given);
  const auto stored = read_settings(file.mapped());
  if (method_from_file() == nullptr && (stored.contains("method_checksum") || stored.contains("method_file"))) {
    throw InputError("{} is for a method in Python, whose code is run only from --method_file on the command line",
                     file.mapped());
  }
  auto from_file = flags.canonical(stored, file.mapped());
  from_file.erase("config");
  return with_method_file(overlay(given, from_file));
}

Status train_command(std::span<const std::string> arguments, const Communicator& world) {
  TrainConfig defaults;
  std::string config_file;
  int repeats = 0;
  Flags flags;
  defaults.add_flags(flags);
  flags.add("repeats", &repeats, "train this many seeds side by side, counting up from --seed, and give their mean")
      .range(1, RepeatsLayout::most_seeds)
      .default_text("a single run");
  flags.add("config", &config_file, "a file of name = value lines, such as a run's config.ini; flags win over it");
  if (wants_help(arguments)) {
    log::info(
        "Usage: [mpirun -np N] wsol_dist [train] --dataset NAME [--flag value]...\n\n"
        "Trains, validates after each epoch and tests once. Flags left out take the dataset's preset.\n\n"
        "  mpirun -np 4 wsol_dist --dataset ImageNet\n"
        "  mpirun -np 16 wsol_dist --dataset ImageNet --repeats 4\n"
        "  wsol_dist --dataset CUB --architecture vgg16 --wsol_method adl --lr 2e-5 --resume\n"
        "  wsol_dist --config train_log/first/config.ini --experiment_name second --seed 1\n"
        "  wsol_dist --dataset Mine --init_from train_log/first\n{}",
        flags.help());
    return Status::success;
  }
  // SIGTERM and SIGINT are caught only once there is something to save.
  catch_stop_signals({SIGUSR1, SIGUSR2});
  auto given = read_training_flags(flags, arguments);
  if (const auto count = given.extract("repeats")) flags.apply({{count.key(), count.mapped()}});
  auto config = resolve_config(with_network_of_init_from(given, world));
  config.run.invocation = {overlay(flags.parse(arguments), {{"experiment_name", config.run.experiment_name}}),
                           world.size()};
  if (const auto* own = method_from_file()) config.run.invocation->flags["method_file"] = own->file->path;
  try {
    if (repeats > 0 || holds_repeats(config.run, world)) {
      train_repeats(config, repeats, world);
    } else {
      const auto device = choose_device(config.run.device, world);
      Worker worker(device, world, cache_budget(config.run, world));
      train_and_test(config, worker);
    }
  } catch (const Stopped& stopped) {
    log::info("{}", stopped.what());
    return stopped.status();
  }
  log::info("Run folder: {}", config.run.folder());
  return Status::success;
}

}  // namespace wsol
