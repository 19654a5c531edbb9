#pragma once

#include <fmt/format.h>
#include <fmt/std.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace wsol {

/// The programs' exit statuses.
enum class Status : int { success = 0, failure = 1, bad_input = 2, stopped_early = 75 };

/// A failure whose message is all that a user needs: it names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : Error(Status::failure, fmt::format(format, std::forward<Args>(args)...)) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

/// A bad flag or file.
class InputError : public Error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : Error(Status::bad_input, fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Any exception as an Error, without the stack dump that LibTorch appends to its messages.
Error describe(const std::exception& exception);

/// Throws an InputError if that is the error's status, and the error itself otherwise.
[[noreturn]] void rethrow(const Error& error);

}  // namespace wsol
