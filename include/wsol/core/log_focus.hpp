#pragma once

#include "wsol/core/log.hpp"

namespace wsol::log {

/// While it lives, lines go to this FileCopy and to no other, or to all if it is null. What is printed does not change.
class Focus {
 public:
  explicit Focus(const FileCopy* copy);
  Focus(const Focus&) = delete;
  Focus& operator=(const Focus&) = delete;
  ~Focus();

 private:
  const FileCopy* earlier_;
};

/// Sets whether this process prints, for a while.
class Quietness {
 public:
  explicit Quietness(bool quiet) : earlier_(set_quiet(quiet)) {}
  Quietness(const Quietness&) = delete;
  Quietness& operator=(const Quietness&) = delete;
  ~Quietness() { set_quiet(earlier_); }

 private:
  bool earlier_;
};

}  // namespace wsol::log
