#include "wsol/core/error.hpp"

#include <new>

namespace wsol {

Error describe(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return Error("out of memory");
  const std::string message = exception.what();
  return {Status::failure, message.substr(0, message.find("\nException raised from"))};
}

void rethrow(const Error& error) {
  if (error.status() == Status::bad_input) throw InputError("{}", error.what());
  throw Error(error);
}

}  // namespace wsol
