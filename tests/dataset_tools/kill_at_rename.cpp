// Preloaded into a program, this kills it at the WSOL_KILL_AT-th rename, apart from those of files that it publishes.
#include <fcntl.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

extern "C" int rename(const char* from, const char* to) noexcept {
  static long left = std::strtol(std::getenv("WSOL_KILL_AT"), nullptr, 10);
  if (!std::string_view(from).ends_with(".unpublished") && --left == 0) std::raise(SIGKILL);
  return ::renameat(AT_FDCWD, from, AT_FDCWD, to);
}
