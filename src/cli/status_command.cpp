#include <vector>

#include "commands.hpp"
#include "wsol/core/log.hpp"
#include "wsol/status/status.hpp"

namespace wsol {

Status status_command(std::span<const std::string> arguments, const Communicator& world) {
  if (wants_help(arguments)) {
    log::info(
        "Usage: wsol_dist status FOLDER...\n\n"
        "Says where each run or sweep stands and how long it has left. It only reads, so use it on any node.\n\n"
        "  wsol_dist status train_log/*/");
    return Status::success;
  }
  std::vector<std::string> folders;
  Flags().parse(arguments, &folders);
  if (folders.empty()) throw InputError("name at least one run folder or sweep folder");
  auto status = Status::success;
  world.on_root([&] {
    for (const auto& folder : folders) {
      try {
        log::info("{}", describe_status(folder));
      } catch (const InputError& error) {
        log::write(log::Level::error, error.what());  // One stray folder should not hide the others.
        status = Status::bad_input;
      }
    }
  });
  return status;
}

}  // namespace wsol
