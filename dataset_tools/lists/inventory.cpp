#include "inventory.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "names.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/images/image.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol::listing {
namespace {

struct FileWalk {
  const std::vector<std::string>& ignored;
  Omissions& omissions;
  std::vector<std::string> files;
  std::set<fs::path> ancestors;  ///< So that a link to a folder above is not followed for ever.

  bool is_ignored(const fs::path& path, const std::string& relative, const std::string& name) const {
    return std::ranges::any_of(ignored, [&](std::string pattern) {
      if (pattern.ends_with('/')) pattern.pop_back();
      const auto matches = [&](const std::string& text) {
        return pattern == text || ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
      };
      return matches(name) || matches(relative) || matches(path.native());
    });
  }

  void add(const fs::path& folder, const std::string& prefix) {
    const auto [place, is_new] = ancestors.insert(fs::canonical(folder));
    if (!is_new) return;
    for (const auto& entry : fs::directory_iterator(folder)) {
      const auto name = entry.path().filename().string();
      if (name.starts_with('.') || name == "__MACOSX" || name == "@eaDir") continue;
      if (is_ignored(entry, prefix + name, name)) continue;
      if (std::error_code broken_link; !entry.is_directory(broken_link)) {
        files.push_back(prefix + name);
      } else if (holds_predictions(entry)) {
        omissions.add("folders that wsol_dist predict wrote", entry.path());
      } else {
        add(entry, prefix + name + '/');
      }
    }
    ancestors.erase(place);
  }
};

}  // namespace

std::vector<std::string> find_files(const fs::path& folder, const std::vector<std::string>& ignored,
                                    Omissions& omissions) {
  FileWalk walk{ignored, omissions};
  walk.add(folder, "");
  std::ranges::sort(walk.files);
  return std::move(walk.files);
}

std::string start_of_file(const fs::path& path, std::size_t bytes) {
  std::string start(bytes, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

bool holds_predictions(const fs::path& folder) { return fs::exists(folder / ".predicted"); }

std::optional<fs::path> path_under(const fs::path& inner, const fs::path& outer) {
  auto spelt = fs::absolute(inner).lexically_normal().lexically_relative(fs::absolute(outer).lexically_normal());
  if (is_contained(spelt.native())) return spelt;
  const auto real =
      fs::weakly_canonical(fs::absolute(inner)).lexically_relative(fs::weakly_canonical(fs::absolute(outer)));
  return is_contained(real.native()) ? std::optional(real) : std::nullopt;
}

std::optional<std::string> FolderInDataset::id_of(const std::string& file) const {
  if (below_root_) return (*below_root_ / file).lexically_normal();
  if (!above_root_) return std::nullopt;
  const auto id = fs::path(file).lexically_relative(*above_root_).string();
  return is_contained(id) ? std::optional(id) : std::nullopt;
}

Photo photo_of(std::string id, std::string_view bytes, const std::string& origin) {
  Photo photo{.size = read_image_size(bytes, origin),
              .orientation = ignored_orientation(bytes),
              .content = checksum(bytes),
              .folders = folders_of_path(composed(id))};
  photo.id = std::move(id);
  return photo;
}

Photos read_photos(const fs::path& root, const std::vector<std::string>& ids, int threads, Omissions& omissions) {
  Photos photos(ids.size());
  std::vector<std::string> faults(ids.size());
  parallel_for(std::ssize(ids), threads, [&](std::int64_t place, int /*worker*/) {
    try {
      const auto path = root / ids[place];
      check_file_size(path, max_image_bytes);
      photos[place] = photo_of(ids[place], read_file(path), path);
    } catch (const InputError& error) {
      faults[place] = error.what();
    }
  });
  for (const auto& fault : faults) {
    if (!fault.empty()) omissions.add("images that cannot be read", fault);
  }
  std::erase_if(photos, [](const Photo& photo) { return photo.id.empty(); });
  return photos;
}

}  // namespace wsol::listing
