#pragma once

#include "wsol/models/transformer.hpp"

namespace wsol {

/// N x heads x tokens x channels: the values, mixed by the attention, which is never stored.
at::Tensor fused_attention(const Heads& heads);

/// The same for the class token alone, as N x heads x 1 x channels.
at::Tensor class_token_attention(const Heads& heads);

/// What fused_attention does for bf16 on a CPU.
at::Tensor attention_by_whole_heads(const Heads& heads);

}  // namespace wsol
