#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace wsol {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// "1:02:03", or "2:03" under an hour.
std::string format_duration(double seconds);

/// Shows a task's rate and time left: as a bar on a terminal, and as a plain line every 30 seconds in the log.
class Progress {
 public:
  /// `done` is work finished earlier, which does not count towards the rate.
  Progress(std::string task, std::int64_t total, std::string unit = "images", std::int64_t done = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Any thread may call this.
  void advance(std::int64_t amount);

 private:
  std::string task_;
  std::string unit_;
  std::int64_t total_;
  std::int64_t done_earlier_;
  std::int64_t done_;
  Stopwatch since_start_;
  Stopwatch since_bar_;
  Stopwatch since_line_;
  std::mutex mutex_;
};

}  // namespace wsol
