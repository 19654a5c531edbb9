#include "wsol/core/out_of_memory.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <string_view>

namespace wsol {

bool is_out_of_memory(const std::exception& exception) {
  if (dynamic_cast<const OutOfMemory*>(&exception) != nullptr) return true;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return true;
  if (dynamic_cast<const Error*>(&exception) != nullptr) return false;
  // LibTorch's CPU allocator and CUDA's libraries have no type for it, so only their words tell. LibTorch tries each of
  // cuDNN's engines, swallows their failures to allocate, and then says that it found none. Those words can also mean a
  // convolution that cuDNN lacks, so whoever survives this error must keep its message.
  constexpr std::array signs{"out of memory", "can't allocate memory", "unable to find an engine", "ALLOC_FAILED",
                             "ALLOCATION_FAILED"};
  const std::string_view message = exception.what();
  return std::ranges::any_of(signs, [&](const char* sign) { return message.find(sign) != std::string_view::npos; });
}

}  // namespace wsol
