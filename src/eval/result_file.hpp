#pragma once

#include <optional>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/eval/result.hpp"

namespace wsol {

/// The files that a result at some path has, or may have.
struct ResultFiles {
  explicit ResultFiles(const fs::path& path);

  /// All but the JSON file.
  std::vector<fs::path> companions() const { return {csv, hdf5_outcomes, packed_outcomes}; }

  fs::path json;
  fs::path csv;
  fs::path hdf5_outcomes;
  fs::path packed_outcomes;
};

/// The result in this file, without its outcomes, or nothing if it holds anything else.
std::optional<Result> result_in(const fs::path& path);

/// Whether this file is what write_result puts under that one of the companions' names.
bool is_companion(const ResultFiles& files, const fs::path& companion);

/// Another result in the same folder whose companions these are, as after it was renamed. Empty if there is none.
fs::path other_owner(const ResultFiles& files);

enum class OutcomesFormat { hdf5, packed };

// The programs define the rest in hdf5_outcomes.cpp. The Python package, which has no HDF5, has its own.

OutcomesFormat written_outcomes_format();
/// The content of a file of that format.
std::string format_outcomes(const Result& result);
/// Nothing if the file's sizes are not the result's.
std::vector<ImageOutcome> read_hdf5_outcomes(const fs::path& path, const Result& result);
bool is_hdf5_outcomes(const fs::path& path);

}  // namespace wsol
