#include "wsol/core/log.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

#include "wsol/core/error.hpp"
#include "wsol/core/log_focus.hpp"

namespace wsol::log {
namespace {

constexpr const char* erase_line = "\r\x1B[K";

std::atomic<bool> is_quiet = false;
std::mutex mutex;
struct Copy {
  std::ofstream file;
  std::string lines_before_file;
};
std::map<const FileCopy*, Copy> copies;
const FileCopy* focused = nullptr;
bool has_redrawn_line = false;

bool output_is_terminal() {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return ::isatty(STDOUT_FILENO) != 0;
  // mpirun gives every rank a pseudo-terminal wherever its own output goes, so look at the launcher's instead.
  std::error_code error;
  const auto target = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/1", ::getppid()), error).string();
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

}  // namespace

void write(Level level, std::string_view line) {
  const char* prefix = level == Level::error ? "error: " : level == Level::warning ? "warning: " : "";
  const auto text = fmt::format("{}{}\n", prefix, line);
  const std::scoped_lock lock(mutex);
  for (auto& [owner, copy] : copies) {
    if (focused != nullptr && owner != focused) continue;
    if (copy.file.is_open()) {
      copy.file << text << std::flush;
    } else {
      copy.lines_before_file += text;
    }
  }
  if (is_quiet && level != Level::error) return;
  auto* stream = level == Level::info ? stdout : stderr;
  if (std::exchange(has_redrawn_line, false)) std::fputs(erase_line, stream);
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

bool set_quiet(bool quiet) { return is_quiet.exchange(quiet); }

bool is_interactive() {
  static const bool is_terminal = output_is_terminal();
  return is_terminal && !is_quiet;
}

void redraw(std::string_view line) {
  const std::scoped_lock lock(mutex);
  fmt::print("{}{}", erase_line, line);
  std::fflush(stdout);
  has_redrawn_line = !line.empty();
}

FileCopy::FileCopy() {
  const std::scoped_lock lock(mutex);
  copies.try_emplace(this);
}

FileCopy::~FileCopy() {
  const std::scoped_lock lock(mutex);
  copies.erase(this);
}

void FileCopy::open(const std::filesystem::path& path) {
  const std::scoped_lock lock(mutex);
  auto& [file, lines_before_file] = copies.at(this);
  file.open(path, std::ios::app);
  if (!file) throw Error("cannot write {}", path);
  file << std::exchange(lines_before_file, "") << std::flush;
}

void FileCopy::add(std::string_view line) {
  const std::scoped_lock lock(mutex);
  if (auto& file = copies.at(this).file; file.is_open()) file << line << '\n' << std::flush;
}

Focus::Focus(const FileCopy* copy) {
  const std::scoped_lock lock(mutex);
  earlier_ = std::exchange(focused, copy);
}

Focus::~Focus() {
  const std::scoped_lock lock(mutex);
  focused = earlier_;
}

}  // namespace wsol::log
