#pragma once

#include "wsol/core/files.hpp"
#include "wsol/predict/predict.hpp"

namespace wsol::prediction {

/// Refuses an output that is an input, or holds what a prediction did not write. Changes nothing.
void check_outputs(const PredictOptions& options, const fs::path& checkpoint);

/// Makes the folders for maps and overlays, and marks them as a prediction's.
void make_output_folders(const PredictOptions& options);

bool is_output_folder(const fs::path& folder);

}  // namespace wsol::prediction
