#include <csignal>

#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/dist/stop_signal.hpp"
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
  Flags flags;
  defaults.add_flags(flags);
  flags.add("config", &config_file, "a file of name = value lines, such as a run's config.ini; flags win over it");
  if (wants_help(arguments)) {
    log::info(
        "Usage: [mpirun -np N] wsol_dist [train] --dataset NAME [--flag value]...\n\n"
        "Trains, validates after each epoch and tests once. Flags left out take the dataset's preset.\n\n"
        "  mpirun -np 16 wsol_dist --dataset ImageNet\n"
        "  wsol_dist --dataset CUB --architecture vgg16 --wsol_method adl --lr 2e-5 --resume\n"
        "  wsol_dist --config train_log/first/config.ini --experiment_name second --seed 1\n"
        "  wsol_dist --dataset Mine --init_from train_log/first\n{}",
        flags.help());
    return Status::success;
  }
  // SIGTERM and SIGINT are caught only once there is something to save.
  catch_stop_signals({SIGUSR1, SIGUSR2});
  const auto config = resolve_config(with_network_of_init_from(read_training_flags(flags, arguments), world));
  try {
    Worker worker(choose_device(config.run.device, world), world, cache_budget(config.run, world));
    train_and_test(config, worker);
  } catch (const Stopped& stopped) {
    log::info("{}", stopped.what());
    return stopped.status();
  }
  log::info("Run folder: {}", config.run.folder());
  return Status::success;
}

}  // namespace wsol
