#pragma once

#include <functional>
#include <string>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/shards/options.hpp"
#include "wsol/shards/split.hpp"

namespace wsol::bench {

/// Gives the map of image 0, 1, and so on.
using Maps = std::function<ScoreMap(int image)>;

/// Uniform values on a grid of this side, through the benchmark's resize and normalisation.
Maps random_maps(int side);
/// The .npy files under a folder, through the same, over and over.
Maps maps_in(const fs::path& folder);

/// A test split and its maps on disk, laid out for both wsol_dist and the reference.
struct Workload {
  fs::path folder;
  DataOptions data;

  fs::path maps() const { return folder / "maps"; }
  fs::path map_file(std::string_view id) const { return maps() / (std::string(id) + ".npy"); }
  Split open() const { return open_split(data, {.name = "test"}, {}); }
};

/// Every `distinct` images the maps repeat, as hard links.
Workload write_workload(const fs::path& folder, TruthKind truth, int images, int distinct, const Maps& maps);

}  // namespace wsol::bench
