#include "wsol/lists/folders.hpp"

#include <algorithm>

#include "wsol/core/files.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/benchmark.hpp"

namespace wsol {

std::vector<std::string> folder_names(const fs::path& root) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(root.empty() ? "." : root, unreadable)) {
    std::string name = entry.path().filename();
    if (entry.is_directory(unreadable) && !name.starts_with('.')) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

fs::path dataset_folder(const fs::path& root, const std::string& name) {
  std::error_code unreadable;
  if (fs::exists(root / name, unreadable)) return root / name;
  const auto* benchmark = find_benchmark(name);
  for (const auto& spelling : folder_names(root)) {
    if (benchmark != nullptr ? find_benchmark(spelling) == benchmark : lowercase(spelling) == lowercase(name)) {
      return root / spelling;
    }
  }
  return root / name;
}

}  // namespace wsol
