#include <algorithm>
#include <array>
#include <vector>

#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/core/version.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/method_file/method_file.hpp"

namespace wsol {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  Status (*run)(std::span<const std::string> arguments, const Communicator& world);
  bool runs_networks = true;
};

constexpr std::array commands = {
    Command{"train", "Train, validate each epoch and test once (the default)", train_command},
    Command{"evaluate", "Score maps on val or test", evaluate_command},
    Command{"predict", "A class and a box for each of your images, as COCO JSON", predict_command},
    Command{"sweep", "Search hyperparameters on val, and test the winner", sweep_command},
    Command{"status", "Where a run or a sweep stands, and how long it has left", status_command, false},
    Command{"compare", "The difference of two methods, with its interval over images and seeds", compare_command,
            false},
    Command{"report", "A page of plots, images and tables for runs, results or a sweep", report_command},
    Command{"figure", "A paper's figure: several methods' maps on the same images, or their curves", figure_command},
    Command{"check", "Test this build on these devices and ranks, and time it", check_command},
};

std::vector<std::string> as_training(std::span<const std::string> flags) {
  std::vector<std::string> arguments{"train"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return arguments;
}

Status dispatch(std::span<const std::string> arguments, const Communicator& world) {
  const std::string first = arguments.empty() ? "--help" : arguments.front();
  if (const auto* command = std::ranges::find(commands, first, &Command::name); command != commands.end()) {
    const auto status = command->run(arguments.subspan(1), world);
    if (command->runs_networks && wants_help(arguments)) log::info("{}", method_file_help);
    return status;
  }
  if (first == "--version") {
    log::info("{}", format_versions());
    return Status::success;
  }
  if (first.starts_with("--") && first != "--help") return dispatch(as_training(arguments), world);
  std::vector<std::string> names;
  std::string usage = "Usage: [mpirun -np N] wsol_dist [COMMAND] [--flag value]...\n\n";
  for (const auto& command : commands) {
    names.emplace_back(command.name);
    usage += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  if (!wants_help({&first, 1})) throw InputError("unknown command '{}'{}", first, suggestion(first, names));
  log::info("{}\nwsol_dist COMMAND --help lists a command's flags, and --version the libraries' versions.\n", usage);
  return arguments.empty() ? Status::bad_input : dispatch(as_training(arguments), world);
}

}  // namespace
}  // namespace wsol

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return wsol::run_job(
      [&](const wsol::Communicator& world) { return wsol::dispatch(wsol::load_method_file(arguments, world), world); });
}
