#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "wsol/core/files.hpp"

namespace wsol::test {

/// Files' contents, by their paths under a folder.
using Files = std::map<fs::path, std::string>;

/// Without locks, and the temporary files that a killed command leaves.
Files read_files(const fs::path& folder);
/// Makes the folder hold just these. Writes in place as editors do, and only what differs.
void write_files(const fs::path& folder, const Files& files);

/// Images, known by their bytes.
using Contents = std::set<std::string>;

bool overlap(const Contents& some, const Contents& others);

/// The files of the dataset "Shapes".
struct Sources {
  Files images;  ///< Under the data root, masks and annotations included.
  Files lists;   ///< Under the metadata root.

  /// The lines of a split's list such as "image_ids", or none if it is not there.
  std::vector<std::string> lines(const std::string& split, const std::string& list) const;
  Contents contents(const std::string& split) const;
  /// Whether the split is listed, and has all of its images.
  bool is_whole(const std::string& split) const;
  /// Only what can bear on a score: the lists with plain line ends, and the files that they name.
  Sources listed() const;
  /// Of `listed`.
  std::size_t digest() const;
};

/// What `wsol_data demo` draws: two classes, named ant and bee, with 4 images in val and in test.
const Sources& drawn_sources(bool has_masks, int train_images);

}  // namespace wsol::test
