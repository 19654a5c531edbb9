#pragma once

#include <cstdint>
#include <functional>

namespace wsol {

/// Calls `work(index, worker)` for each index below `count` on `threads` threads, the caller's among them. `worker` is
/// below `threads`, and no two calls share one at a time. After an exception no further index starts, and that of the
/// lowest index is rethrown, so the message does not depend on timing.
void parallel_for(std::int64_t count, int threads, const std::function<void(std::int64_t index, int worker)>& work);

}  // namespace wsol
