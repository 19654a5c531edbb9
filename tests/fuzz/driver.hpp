#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace wsol::fuzz {

struct Target {
  /// Contents that `read` accepts.
  std::vector<std::string> samples;
  /// Pieces of the format's syntax for mutations to insert, beside the driver's own awkward numbers.
  std::vector<std::string> words;
  /// Reads a file, which is alone in its folder unless `read` adds others. It may throw an InputError and nothing else.
  std::function<void(const std::filesystem::path& file)> read;
  std::string file_name = "input";
  int rounds = 20000;
};

/// The whole of a fuzzer's main function: `PROGRAM [ROUNDS [SEED]]`. Gives `read` seeded mutations of the samples.
/// Fails if it throws anything else, or if it accepts all of them or none. A failure leaves its input behind.
int run(int argc, char** argv, const Target& target);

}  // namespace wsol::fuzz
