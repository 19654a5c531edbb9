#pragma once

#include <map>
#include <string>

namespace wsol {

/// The project's version and commit, and the versions of the libraries that it was built with.
std::map<std::string, std::string> versions();

/// versions() as --version prints them.
std::string format_versions();

}  // namespace wsol
