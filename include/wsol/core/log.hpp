#pragma once

#include <fmt/format.h>
#include <fmt/std.h>

#include <filesystem>
#include <string_view>
#include <utility>

/// What the programs print. Any thread may call these functions.
namespace wsol::log {

enum class Level { info, warning, error };

/// Prints a line: information to standard output, warnings and errors to standard error.
void write(Level level, std::string_view line);

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

/// A quiet process shows only errors. Every rank but the first is quiet. Returns the earlier setting.
bool set_quiet(bool quiet);

/// Whether a person is watching this process's output, so that a line can be redrawn in place.
bool is_interactive();

/// Draws `line` over the previous one, until the next ordinary line replaces it. Needs is_interactive().
void redraw(std::string_view line);

/// While it lives, every line is also kept for a file, even in a quiet process. A Focus can narrow that.
class FileCopy {
 public:
  FileCopy();
  FileCopy(const FileCopy&) = delete;
  FileCopy& operator=(const FileCopy&) = delete;
  ~FileCopy();

  /// Appends the lines so far to `path`, and later ones as they come.
  void open(const std::filesystem::path& path);
  /// Adds a line to the file alone.
  void add(std::string_view line);
};

}  // namespace wsol::log
