#pragma once

#include <map>
#include <string>

namespace wsol {

/// The project's version and commit, and the versions of the libraries that it was built with.
std::map<std::string, std::string> versions();

/// Makes versions() name something that is known only at run time, such as the GPU. Call it before other threads start.
void add_to_versions(const std::string& name, const std::string& value);

/// versions() as --version prints them.
std::string format_versions();

}  // namespace wsol
