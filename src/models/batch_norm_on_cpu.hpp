#pragma once

namespace wsol {

/// LibTorch has the five operators of synchronised batch norm only for GPUs. This registers CPU kernels for them, once,
/// so that CPUs run, and so test, the very calls that GPUs do. They take the arguments that batch_norm.cpp passes, and
/// like the GPU's they refuse others' types.
void provide_batch_norm_on_cpu();

}  // namespace wsol
