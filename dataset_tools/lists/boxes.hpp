#pragma once

#include "annotations.hpp"
#include "photo.hpp"

namespace wsol {

/// Gives each photo the boxes of its annotation, rounded and clipped in its stored pixels. Flaws are counted in
/// `omissions`. Annotations that are ambiguous, or mostly of other sizes than the images, are an InputError.
/// `given` is the file or folder that they were read from.
void attach_boxes(Photos& photos, const Annotations& annotations, const fs::path& given, Omissions& omissions);

}  // namespace wsol
