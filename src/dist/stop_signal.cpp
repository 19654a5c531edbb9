#include "wsol/dist/stop_signal.hpp"

#include <atomic>
#include <csignal>

namespace wsol {
namespace {
std::atomic<bool> is_signalled = false;
}

void catch_stop_signals(std::initializer_list<int> signals) {
  for (const int signal : signals) std::signal(signal, [](int) { is_signalled = true; });
}

bool stop_was_signalled() { return is_signalled; }

}  // namespace wsol
