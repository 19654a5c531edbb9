#pragma once

#include "history.hpp"
#include "wsol/lists/mask_rule.hpp"

namespace wsol::listing {

/// The files that `write_dataset` may write, under the dataset's folder of lists.
std::vector<fs::path> dataset_file_names();

/// Throws an InputError if the folder holds any of them.
void refuse_existing_lists(const fs::path& folder);

/// Replaces all the dataset's lists at once. A label is a place in `mask_classes`, or without class masks the rank of
/// its class's name. Warns if that changes an earlier label. The caller must hold the folder's lock.
void write_dataset(const Photos& photos, const std::vector<std::string>& mask_classes, TruthKind truth,
                   const MaskRule& rule, const History& history, const fs::path& folder);

/// Prints the images of each class and split, and warns of one class and of a class that a split lacks.
void summarise(const Photos& photos, const std::vector<std::string>& mask_classes, TruthKind truth);

}  // namespace wsol::listing
