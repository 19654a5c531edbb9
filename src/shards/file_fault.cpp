#include "file_fault.hpp"

#include <algorithm>
#include <string_view>

namespace wsol {

FileFaults join_faults(const std::vector<FileFaults>& parts) {
  FileFaults all;
  for (const auto& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

FileFaults gather_faults(const FileFaults& own, const Communicator& group) {
  std::string records;  // Each is a byte for the kind, the message, and a zero.
  for (const auto& fault : own) {
    records += static_cast<char>(fault.kind);
    records += fault.message + '\0';
  }
  FileFaults all;
  for (const auto& of_rank : group.all_gather(records)) {
    for (std::size_t start = 0; start < of_rank.size(); start = of_rank.find('\0', start) + 1) {
      all.push_back({.message = &of_rank[start + 1], .kind = static_cast<FileFault::Kind>(of_rank[start])});
    }
  }
  return all;
}

std::string format_faults(const FileFaults& faults) {
  const auto shown = std::min(faults.size(), most_faults_shown);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += "\n  " + faults[i].message;
  if (shown < faults.size()) text += fmt::format("\n  and {} more", faults.size() - shown);
  return text;
}

}  // namespace wsol
