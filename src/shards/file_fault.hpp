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
  enum class Kind : char { bad = 'b', missing = 'm', unclear_mask = 'u' };

  std::string message;
  Kind kind = Kind::bad;
};
using FileFaults = std::vector<FileFault>;

/// Runs `work`, and adds its InputError to `faults` in place of throwing it.
template <typename Work>
void noting_fault(FileFaults& faults, Work work) {
  try {
    work();
  } catch (const MissingFile& error) {
    faults.push_back({error.what(), FileFault::Kind::missing});
  } catch (const InputError& error) {
    faults.push_back({error.what()});
  }
}

FileFaults join_faults(const std::vector<FileFaults>& parts);

/// The faults of all ranks, in the ranks' order. Collective.
FileFaults gather_faults(const FileFaults& own, const Communicator& group);

inline constexpr const char* mask_rule_remedy =
    "Say which values are the object with --mask_foreground, and which are not scored with --mask_ignore. Given to "
    "wsol_data lists, they are stored with the dataset. For soft edges pass --mask_foreground $(seq 128 255)";

inline constexpr std::size_t most_faults_shown = 20;

/// The first few messages as indented lines, each after a line break, and the number of the others.
std::string format_faults(const FileFaults& faults);

}  // namespace wsol
