#pragma once

#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/eval/result.hpp"

namespace wsol {

enum class OutcomesFormat { hdf5, packed };

// The programs define these in hdf5_outcomes.cpp. The Python package, which has no HDF5, has its own.

OutcomesFormat written_outcomes_format();
/// The content of a file of that format.
std::string format_outcomes(const Result& result);
/// Nothing if the file's sizes are not the result's.
std::vector<ImageOutcome> read_hdf5_outcomes(const fs::path& path, const Result& result);
bool is_hdf5_outcomes(const fs::path& path);

}  // namespace wsol
