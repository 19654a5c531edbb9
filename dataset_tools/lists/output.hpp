#pragma once

#include "division.hpp"

namespace wsol {

/// Throws an InputError if the dataset's folder of lists holds any file that write_dataset would replace.
void refuse_existing_lists(const fs::path& folder);

/// Replaces the dataset's lists. A label is the rank of its class's name. Warns if that changes an earlier label.
void write_dataset(const Division& division, TruthKind truth, const fs::path& folder);

/// Prints the images of each class and split, and warns of one class and of a class that a split lacks.
void summarise(const Division& division, TruthKind truth);

}  // namespace wsol
