#pragma once

#include "omissions.hpp"
#include "photo.hpp"

namespace wsol {

enum class ClassSource { folders, annotations, file_names };

/// What the photos show their classes to come from. Throws an InputError if that is ambiguous, or if nothing tells.
ClassSource guess_class_source(const Photos& photos);

/// Sets each photo's `class_name`, and keeps only its boxes of that class. Photos that have no class are left out. So
/// are those with boxes of several, unless a score decides or `takes_largest` lets the largest box do so.
void assign_classes(Photos& photos, ClassSource source, bool takes_largest, Omissions& omissions);

}  // namespace wsol
