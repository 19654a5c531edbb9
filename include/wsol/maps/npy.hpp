#pragma once

#include <filesystem>

#include "wsol/maps/raw_map.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol {

/// Reads a NumPy file, versions 1 to 3, of floats, integers or booleans in any byte and axis order. Every fault is an
/// InputError, and nothing is allocated that the file's size does not bear out.
void read_npy(const std::filesystem::path& path, RawMap& map);

/// Reads a dictionary of an image's maps, as IRN, CLIP-ES and MCTformer save one. Its pickle is parsed, never run.
/// Returns false if the file holds a plain array. Every fault is an InputError.
bool read_npy_dictionary(const std::filesystem::path& path, ClassMaps& maps);

/// Publishes the map as float64.
void write_npy(const std::filesystem::path& path, const ScoreMap& map);

}  // namespace wsol
