#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wsol/core/error.hpp"
#include "wsol/dist/communicator.hpp"

namespace wsol {

/// An image or mask is neither in its folder nor in an archive.
class MissingFile : public InputError {
 public:
  explicit MissingFile(const std::string& origin) : InputError("{} is missing", origin) {}
};

/// What is wrong with one file.
struct FileFault {
  std::string message;
  bool is_missing = false;
};
using FileFaults = std::vector<FileFault>;

/// Runs `work`, and adds its InputError to `faults` in place of throwing it.
template <typename Work>
void noting_fault(FileFaults& faults, Work work) {
  try {
    work();
  } catch (const MissingFile& error) {
    faults.push_back({error.what(), true});
  } catch (const InputError& error) {
    faults.push_back({error.what(), false});
  }
}

FileFaults join_faults(const std::vector<FileFaults>& parts);

/// The faults of all ranks, in the ranks' order. Collective.
FileFaults gather_faults(const FileFaults& own, const Communicator& group);

inline constexpr std::size_t most_faults_shown = 20;

/// The first few messages as indented lines, each after a line break, and the number of the others.
std::string format_faults(const FileFaults& faults);

}  // namespace wsol
