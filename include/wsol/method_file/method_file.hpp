#pragma once

#include <span>
#include <string>
#include <vector>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// If the command line has --method_file, runs that file and adds its method to methods(), so that its flags can be
/// declared. This is the only place from which a user's code is run. Returns the arguments without that flag and
/// --allow_edited_method. Collective.
std::vector<std::string> load_method_file(std::span<const std::string> arguments, const Communicator& world);

/// For --help.
inline constexpr const char* method_file_help = R"(A method in Python:
  --method_file FILE.py         a file with a subclass of wsol_dist.Method; its settings become flags
  --allow_edited_method         resume or score although that file has changed since; this is recorded)";

}  // namespace wsol
