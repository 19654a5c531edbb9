#pragma once

#include "hold_out.hpp"
#include "resolve.hpp"

namespace wsol::listing {

/// Throws an InputError that names a file or a folder which may give a split that was drawn at random instead.
///
/// Where the dataset gives neither val nor test, that is any file that names its images and was not understood, and
/// any table that cannot be looked into. Where it gives one of them, it is such a file that also speaks of the other,
/// or of splits.
void refuse_unused_splits(const HeldOut& held_out, const Resolution& resolution, const Table& table,
                          const std::set<std::string>& split_like_folders, const ImageFinder& finder,
                          std::size_t image_count);

/// The folders that are named as a split may be, and that `read_folders` took for none.
std::set<std::string> find_split_like_folders(const Photos& photos);
/// The same of the folders that hold a file of truth for each image.
std::set<std::string> find_split_like_folders(const Table& table);

}  // namespace wsol::listing
