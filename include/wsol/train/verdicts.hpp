#pragma once

#include <string>
#include <vector>

#include "wsol/train/checkpoint.hpp"

namespace wsol {

/// For Result::notes: plain statements if the checkpoint's run learnt nothing, or collapsed, as its history shows.
std::vector<std::string> verdicts_on_training(const Checkpoint& checkpoint);

}  // namespace wsol
