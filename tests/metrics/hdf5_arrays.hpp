#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace wsol::test {

/// A dataset of any numeric type, flattened.
std::vector<double> read_array(const std::filesystem::path& file, const std::string& name);

/// These add a dataset to a file, creating the file and any groups in the name.
void write_array(const std::filesystem::path& file, const std::string& name, const std::vector<std::size_t>& shape,
                 const std::vector<double>& values);
void write_strings(const std::filesystem::path& file, const std::string& name, const std::vector<std::string>& values);

}  // namespace wsol::test
