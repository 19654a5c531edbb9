#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "wsol/lists/folders.hpp"

namespace wsol {

class Flags;

/// Which dataset, and where its files are.
struct DataOptions {
  std::string dataset_name;
  std::filesystem::path data_root = "dataset/";
  std::filesystem::path metadata_root = "metadata/";
  std::filesystem::path mask_root;  ///< Empty means the data root.
  std::filesystem::path shard_root = "shards/";
  int workers = 0;  ///< Decoding threads of each rank; 0 follows the rank's cores.
  /// "original" keeps the files' bytes. "resized" keeps pixels, which are read many times faster, take about twice the
  /// space and serve one size. "auto" reads whichever is there, and packs "original". Batches are the same in all.
  std::string storage = "auto";
  /// Smaller shards spread packing over more ranks, and cost more files. A split never has more than 256.
  int images_per_shard = 1024;
  std::filesystem::path stage_root;  ///< If set, each node copies the shards to this folder and reads them there.
  /// The values that are foreground, and that are ignored, in an instance's mask (MaskRule). Each that is
  /// given replaces that of the rule stored with the dataset. These change scores.
  std::vector<int> mask_foreground;
  std::vector<int> mask_ignore;

  /// Binds --dataset_name (also --dataset) and a flag for each other field.
  void add_flags(Flags& flags);
  /// `workers`, or the number that 0 stands for.
  int worker_threads() const;
};

/// The dataset's proper name: "imagenet" gives "ILSVRC", and a custom dataset is spelt as its folder under the metadata
/// or shard root is. Throws an InputError that lists the known datasets if there is none, or if no name was given.
std::string canonical_dataset_name(const DataOptions& options);

}  // namespace wsol
