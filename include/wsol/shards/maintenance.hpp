#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "wsol/dist/communicator.hpp"
#include "wsol/shards/options.hpp"
#include "wsol/shards/shards.hpp"

namespace wsol {

/// If the dataset is ImageNet and its train split has images but neither lists nor shards, writes lists for it from
/// the names of the images. open_split does this by itself. Collective.
void derive_train_lists(const DataOptions& options, const Communicator& group);

/// Reads every byte of an index and its shards. Returns a line for each damaged file and image, the same on all
/// ranks, which share the work. Collective.
std::vector<std::string> verify_shards(const std::filesystem::path& index_file, int threads, const Communicator& group);

/// The files in a split's folder that no index uses: the shards of earlier lists, and what a killed job left.
std::vector<std::filesystem::path> unused_shards(const std::filesystem::path& folder);

}  // namespace wsol
