#pragma once

#include <string_view>

#include "wsol/maps/raw_map.hpp"

namespace wsol {

/// From the pickle that numpy.save makes of a dictionary. Every fault is an InputError that names `origin`.
void parse_pickled_maps(std::string_view pickle, const std::string& origin, ClassMaps& maps);

}  // namespace wsol
