#pragma once

#include <span>
#include <string>

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/report/report.hpp"

/// The commands of wsol_dist. Each takes the words after its name, and answers --help itself.
namespace wsol {

Status train_command(std::span<const std::string> arguments, const Communicator& world);
Status evaluate_command(std::span<const std::string> arguments, const Communicator& world);
Status predict_command(std::span<const std::string> arguments, const Communicator& world);
Status sweep_command(std::span<const std::string> arguments, const Communicator& world);
Status compare_command(std::span<const std::string> arguments, const Communicator& world);
Status report_command(std::span<const std::string> arguments, const Communicator& world);
Status figure_command(std::span<const std::string> arguments, const Communicator& world);
Status status_command(std::span<const std::string> arguments, const Communicator& world);
Status check_command(std::span<const std::string> arguments, const Communicator& world);

/// The defaults, and all that needs LibTorch.
ReportOptions report_options_with_models();

/// The flags on the command line, over those in the file that --config names.
Settings read_training_flags(const Flags& flags, std::span<const std::string> arguments);

}  // namespace wsol
