#pragma once

#include <span>
#include <string>

#include "wsol/core/error.hpp"
#include "wsol/dist/communicator.hpp"

/// The commands of wsol_dist. Each takes the words after its name, and answers --help itself.
namespace wsol {

Status evaluate_command(std::span<const std::string> arguments, const Communicator& world);
Status compare_command(std::span<const std::string> arguments, const Communicator& world);

}  // namespace wsol
