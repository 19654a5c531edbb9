#pragma once

#include <string_view>

#include "wsol/lists/mask_rule.hpp"
#include "wsol/metrics/class_mask.hpp"

/// As the functions of these names in mask_rule.hpp, from a file's bytes. Errors name `origin`.
namespace wsol {

std::optional<std::string> paint_instance(std::string_view bytes, std::string_view origin, const MaskRule& rule,
                                          TruthMask& mask);
void paint_ignored(std::string_view bytes, std::string_view origin, TruthMask& mask);

/// From a PNG of a palette's indices or of 8-bit greys.
ClassMask decode_class_mask(std::string_view bytes, std::string_view origin);

}  // namespace wsol
