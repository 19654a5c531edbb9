#pragma once

#include <set>

#include "../image_finder.hpp"
#include "../options.hpp"

namespace wsol::listing {

/// Which of the image files under a folder are plainly masks: x_mask.png, x_m0.png or x_ignore.png beside x.jpg, and
/// those in a folder such as masks/ beside images/ or the splits. With `counts_png`, x.png beside x.jpg is one too.
std::set<std::string> recognise_masks(const std::vector<std::string>& files, bool counts_png);

/// The row of a mask file, with the names that its image may have.
Row row_of_mask(Source& source);

/// The masks that --masks names.
class MaskFolder {
 public:
  /// Lists give masks' paths under `mask_home`, which is <mask_root>/<Name>.
  MaskFolder(const ListOptions& options, const fs::path& image_root, fs::path mask_home);

  /// Whether the file with this path under the images' root is one of them.
  bool holds(const std::string& id) const { return ids_.contains(id); }
  /// Adds a row for each mask.
  void read(Table& table, const ImageFinder& finder, int threads) const;
  /// If the folder lies outside `mask_home`, makes the link there by which the lists reach it.
  void link() const;

 private:
  fs::path folder_;
  fs::path mask_home_;
  fs::path prefix_;  ///< The folder's path under `mask_home_`.
  bool needs_link_ = false;
  std::vector<std::string> files_;
  std::vector<std::string> contexts_;  ///< Of each file, as a Source has it.
  std::set<std::string> ids_;
};

}  // namespace wsol::listing
