#include "wsol/dist/gpu_assignment.hpp"

#include <set>

namespace wsol {

std::vector<std::optional<int>> assign_gpus(const std::vector<std::vector<std::string>>& visible) {
  std::set<std::string> taken;
  std::vector<std::optional<int>> assigned(visible.size());
  for (std::size_t rank = 0; rank < visible.size(); ++rank) {
    for (int index = 0; index < std::ssize(visible[rank]) && !assigned[rank]; ++index) {
      if (taken.insert(visible[rank][index]).second) assigned[rank] = index;
    }
  }
  return assigned;
}

}  // namespace wsol
