#pragma once

#include <set>

#include "image_finder.hpp"
#include "layout.hpp"
#include "omissions.hpp"
#include "options.hpp"

namespace wsol::listing {

/// The dataset's folder, and its files that are no images.
struct OtherFiles {
  fs::path root;
  std::vector<std::string> files;
  NamedSplits named_splits;
  std::set<fs::path> own_lists;  ///< The absolute paths of what this command writes, which it never reads as input.
};

/// Reads those files, and those that --boxes names, into the table. Any of them may give splits and classes, but only
/// the latter give truth. Each becomes a Source, even if no reader knows it.
void read_sources(const OtherFiles& dataset, const ListOptions& options, const Photos& photos,
                  const ImageFinder& finder, Table& table, Omissions& omissions);

}  // namespace wsol::listing
