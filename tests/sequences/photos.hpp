#pragma once

#include "sources.hpp"

/// The dataset "Shapes" as a user has it before `wsol_data lists`: class folders, with a VOC file beside most images.
namespace wsol::test {

inline constexpr int photo_count = 32;

/// Adds one of the photos, or with `is_copy` the same bytes under another name.
void add_photo(Sources& sources, int number, bool is_copy = false);

/// Fails the test if an image is in two splits, or if val or test has any truth but the VOC files'.
void expect_sound_lists(const Sources& sources);
/// Fails the test unless every image that was listed is still in its split.
void expect_same_splits(const Sources& before, const Sources& after);

}  // namespace wsol::test
