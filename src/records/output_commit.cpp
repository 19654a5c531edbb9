#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "wsol/core/error.hpp"
#include "wsol/records/output.hpp"

namespace wsol {

fs::path aside_name(const fs::path& path) { return fmt::format("{}.{:08x}.unpublished", path, std::random_device()()); }

Output::~Output() {
  std::error_code ignored;
  for (const auto& change : changes_) fs::remove(change.staged, ignored);
}

Output::Change& Output::add_change(const fs::path& path) {
  if (fs::is_directory(path)) throw Error("cannot write {}: it is a folder", path);
  std::error_code ignored;
  for (const auto& change : changes_) {
    if (change.path == path) fs::remove(change.staged, ignored);
  }
  std::erase_if(changes_, [&](const Change& change) { return change.path == path; });
  return changes_.emplace_back(Change{path});
}

void Output::fill(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  auto& change = add_change(path);
  change.staged = aside_name(path);
  publish(change.staged, write);
}

void Output::write(const fs::path& path, std::string_view content) {
  fill(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << content;
    file.close();
    if (!file) throw Error("cannot write {}: {}", path, std::strerror(errno));
  });
}

void Output::remove(const fs::path& path) { add_change(path); }

void Output::undo() {
  std::error_code ignored;
  for (const auto& change : changes_) {
    if (change.is_in_place) fs::remove(change.path, ignored);
    if (!change.earlier.empty()) fs::rename(change.earlier, change.path, ignored);
  }
}

void Output::commit() {
  std::error_code error;
  for (auto& change : changes_) {
    const bool is_replaced_at_once = &change == &changes_.back() && !change.staged.empty();
    if (!is_replaced_at_once && fs::exists(fs::symlink_status(change.path))) {
      change.earlier = aside_name(change.path);
      fs::rename(change.path, change.earlier, error);
    }
    if (!error && !change.staged.empty()) {
      fs::rename(change.staged, change.path, error);
      change.is_in_place = !error;
    }
    if (error) {
      undo();
      throw Error("cannot write {}: {}", change.path, error.message());
    }
  }
  for (const auto& change : changes_) fs::remove(change.earlier, error);
  changes_.clear();
}

}  // namespace wsol
