#pragma once

#include "wsol/data/loader.hpp"
#include "wsol/methods/method.hpp"

namespace wsol {

inline Classes classes_of(const Split& split) { return {split.class_count(), split.dataset() == "ILSVRC"}; }

/// Sends a batch to the device as bytes and normalises it there, giving images of the type and device of `options`.
Inputs make_inputs(const Split& split, const Batch& batch, const LoaderOptions& sizes, const at::TensorOptions& options,
                   bool with_truth = false);

}  // namespace wsol
