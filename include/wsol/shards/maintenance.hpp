#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "wsol/dist/communicator.hpp"
#include "wsol/shards/shards.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

/// If the dataset is ImageNet and its train split has images but neither lists nor shards, writes lists for it from
/// the names of the images. open_split does this by itself. Collective.
void derive_train_lists(const DataOptions& options, const Communicator& group);

struct SourceReport {
  SplitOrigin origin;                    ///< Tells which sources were there to compare.
  std::vector<std::string> differences;  ///< A line for each list or file that is not as it was packed.
};

/// Compares an index of this split with every byte of its lists, images and masks, and writes nothing. Collective.
SourceReport verify_sources(const DataOptions& options, const std::string& split,
                            const std::filesystem::path& index_file, const Communicator& group);

/// Reads every byte of an index and its shards. Returns a line for each damaged file and image, the same on all
/// ranks, which share the work. Collective.
std::vector<std::string> verify_shards(const std::filesystem::path& index_file, int threads, const Communicator& group);

/// The files in a split's folder that no index uses: the shards of earlier lists, and what a killed job left.
std::vector<std::filesystem::path> unused_shards(const std::filesystem::path& folder);

}  // namespace wsol
