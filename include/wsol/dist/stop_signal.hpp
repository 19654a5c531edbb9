#pragma once

#include <initializer_list>

namespace wsol {

/// From now on these signals only set this process's stop flag.
void catch_stop_signals(std::initializer_list<int> signals);

/// Whether one has arrived. Ranks get signals at different moments, so they must agree before acting on this.
bool stop_was_signalled();

}  // namespace wsol
