#pragma once

#include <map>
#include <set>

#include "image_finder.hpp"
#include "omissions.hpp"
#include "options.hpp"

namespace wsol::listing {

/// What `resolve` went by, for the summary.
struct Resolution {
  std::string classes_from;
  std::vector<std::string> mask_classes;  ///< By label, if the masks are class masks.
  std::set<std::string> splits_from;
  /// The id of one image of each split that the dataset gives, even if none of its images is left.
  std::map<std::string, std::string> given_splits;
  /// Those of them in which nothing gives any image a box or a mask, as in a contest's test set.
  std::set<std::string> unlabelled_splits;
  bool has_images_in_no_split = false;
};

/// Gives the photos their splits, classes and truth from the table, and leaves out those that cannot be used. Flaws are
/// counted in `omissions`, and whatever is ambiguous is an InputError. A source that may hold a split and was not used
/// gets a doubt. `finder` is of `photos`, and afterwards only `knows` their names.
Resolution resolve(Photos& photos, Table& table, ImageFinder& finder, const ListOptions& options, int threads,
                   Omissions& omissions);

// Its steps, in order, after each photo has its `rows`.

/// Sets `boxes`, rounded and clipped in the stored pixels. `drawn_on` is the flag's value.
void resolve_boxes(Photos& photos, const Table& table, const std::string& drawn_on, Omissions& omissions);

/// Sets `masks` and `ignore_mask`.
void resolve_masks(Photos& photos, const std::string& drawn_on, Omissions& omissions);

/// Sets `split`, unless the dataset gives none. Returns what it went by.
std::set<std::string> resolve_splits(Photos& photos, Omissions& omissions);

/// The classes that the values of class masks stand for, from 1 on.
std::vector<std::string> read_mask_classes(const ListOptions& options);

/// With class masks: sets `classes` to those of a photo's mask and boxes, or without a mask of its boxes and tables.
void resolve_mask_classes(Photos& photos, const std::vector<std::string>& names, int threads, Omissions& omissions);

/// Otherwise: sets `class_name` and `classes`, and keeps only a photo's boxes of those. Returns what it went by.
std::string resolve_classes(Photos& photos, const ListOptions& options, Omissions& omissions);

}  // namespace wsol::listing
