#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "wsol/core/files.hpp"

namespace wsol {

/// Writes TensorBoard's event files. Each job that works on a run adds one to its folder.
class EventLog {
 public:
  /// Where a job takes a run up.
  struct Start {
    std::int64_t steps_done = 0;
    bool has_validated = false;  ///< Whether a validation after those steps is not going to be repeated.
  };
  struct Entry {
    std::int64_t step = 0;
    double unix_time = 0;
    /// By tag. The entry of a validation must start with a tag under "val/".
    std::vector<std::pair<std::string, double>> scalars;
    std::vector<std::pair<std::string, std::string>> png_images;
  };

  /// Cuts from the earlier files whatever came after `start`, which is about to be done again.
  EventLog(const fs::path& folder, Start start);

  /// Steps must not fall. Throws an Error if the entries cannot be written.
  void write(const std::vector<Entry>& entries);

  /// Whether this is the name of a file that this class writes.
  static bool is_own_file(const std::string& name);

 private:
  void append(const std::string& records);

  fs::path path_;
  std::ofstream file_;
};

/// Seconds since 1970, as TensorBoard takes them.
double unix_time_now();

}  // namespace wsol
