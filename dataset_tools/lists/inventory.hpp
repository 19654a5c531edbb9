#pragma once

#include "omissions.hpp"
#include "photo.hpp"

namespace wsol::listing {

/// The files under `folder`, relative to it and sorted. Links are followed. Left out are what file managers and
/// notebooks leave about, folders that `wsol_dist predict` wrote, and whatever has a name or a path that one of the
/// shell patterns in `ignored` matches.
std::vector<std::string> find_files(const fs::path& folder, const std::vector<std::string>& ignored,
                                    Omissions& omissions);

/// The file's first `bytes`, with spaces for those that it lacks.
std::string start_of_file(const fs::path& path, std::size_t bytes);

/// Whether `wsol_dist predict` wrote its maps or pictures there.
bool holds_predictions(const fs::path& folder);

/// `inner` as a path under `outer`, if it lies there as it is spelt or once links are followed.
std::optional<fs::path> path_under(const fs::path& inner, const fs::path& outer);

/// A folder that a flag names, which may lie in the dataset's, hold it, or be elsewhere.
class FolderInDataset {
 public:
  FolderInDataset(const fs::path& folder, const fs::path& root)
      : below_root_(path_under(folder, root)), above_root_(path_under(root, folder)) {}

  /// The path under the dataset's folder of the file that has this one under this folder, if it lies there.
  std::optional<std::string> id_of(const std::string& file) const;

 private:
  std::optional<fs::path> below_root_;
  std::optional<fs::path> above_root_;
};

/// The image that has these bytes. Throws an InputError if they are no image, which names `origin`.
Photo photo_of(std::string id, std::string_view bytes, const std::string& origin);

/// The images that have these paths under `root`, and can be read.
Photos read_photos(const fs::path& root, const std::vector<std::string>& ids, int threads, Omissions& omissions);

}  // namespace wsol::listing
