#include "wsol/core/out_of_memory.hpp"

#include <new>
#include <string_view>

namespace wsol {

bool is_out_of_memory(const std::exception& exception) {
  if (dynamic_cast<const OutOfMemory*>(&exception) != nullptr) return true;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return true;
  if (dynamic_cast<const Error*>(&exception) != nullptr) return false;
  // LibTorch's CPU allocator and CUDA's own calls have no type for it, so only their words tell.
  const std::string_view message = exception.what();
  return message.find("out of memory") != std::string_view::npos ||
         message.find("can't allocate memory") != std::string_view::npos;
}

}  // namespace wsol
