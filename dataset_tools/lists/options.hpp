#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/lists/truth_kind.hpp"

namespace wsol::listing {

/// How val and test are held out. What is not given is as it was for the earlier lists.
struct Shares {
  std::optional<double> val;
  std::optional<double> test;
  std::optional<double> seed;

  bool operator==(const Shares&) const = default;
};

/// The flags of `wsol_data lists`.
struct ListOptions {
  fs::path boxes;
  fs::path masks;  ///< Also the folder of --class_masks.
  fs::path class_masks;
  fs::path class_names;
  std::vector<std::string> columns;
  std::vector<std::string> ignore_files;
  std::string classes_from = "auto";
  std::string several_classes = "keep";
  std::string without_mask = "leave_out";
  std::string drawn_on;
  Shares shares;
  bool overwrite = false;

  bool has_class_masks() const { return !class_masks.empty(); }
  /// Class masks stand beside boxes, where other masks take their place.
  TruthKind truth() const {
    if (has_class_masks() && !boxes.empty()) return TruthKind::boxes;
    if (!masks.empty()) return TruthKind::masks;
    return boxes.empty() ? TruthKind::none : TruthKind::boxes;
  }
};

}  // namespace wsol::listing
