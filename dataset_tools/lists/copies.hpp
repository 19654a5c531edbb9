#pragma once

#include "photo.hpp"

namespace wsol::listing {

/// A file's stem without what Roboflow adds to each augmented copy: "cat" of cat_jpg.rf.0123abcd.
std::string_view original_name(std::string_view stem);

/// For each photo, the first that is a copy of the same photograph, which may be itself. Copies have the same bytes,
/// or names that say so: Roboflow's, Augmentor's, or an image's with another extension or a word such as _aug1.
std::vector<std::size_t> find_originals(const Photos& photos);

}  // namespace wsol::listing
