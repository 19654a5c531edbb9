#pragma once

#include "wsol/methods/method.hpp"
#include "wsol/shards/loader.hpp"

namespace wsol {

inline Classes classes_of(const Split& split) { return {split.class_count(), split.dataset() == "ILSVRC"}; }

/// Sends whole images of `side` x `side` RGB bytes to the device and normalises them there, as Inputs::images.
at::Tensor normalised_images(std::span<const std::uint8_t> rgb, std::int64_t side, const at::TensorOptions& options);

/// Sends a batch to the device, giving images of the type and device of `options`.
Inputs make_inputs(const Split& split, const Batch& batch, const LoaderOptions& sizes, const at::TensorOptions& options,
                   bool with_truth = false);

}  // namespace wsol
