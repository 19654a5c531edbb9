#pragma once

#include <exception>
#include <string>

#include "wsol/core/error.hpp"

namespace wsol {

/// Some rank ran out of memory, on its host or its device.
class OutOfMemory : public Error {
 public:
  explicit OutOfMemory(const std::string& message) : Error(Status::failure, message) {}
};

/// Whether this is an OutOfMemory, a std::bad_alloc, or the failure of one of LibTorch's allocators.
bool is_out_of_memory(const std::exception& exception);

}  // namespace wsol
