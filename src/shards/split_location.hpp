#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/shards/options.hpp"
#include "wsol/shards/shards.hpp"
#include "wsol/shards/split_origin.hpp"

namespace wsol {

/// Where the files of one split are, or would be.
struct SplitLocation {
  SplitLocation(DataOptions data_options, std::string split_name);

  DataOptions options;
  std::string dataset;
  std::string split;
  const Benchmark* benchmark;  ///< Null for a user's own dataset.
  fs::path lists;
  fs::path images;
  fs::path masks;
  fs::path shards;
  MaskRule mask_rule;  ///< Sorted.

  /// These places, each as yet unused.
  SplitOrigin origin() const;

  struct Archive {
    fs::path path;
    std::string prefix;  ///< As in ArchiveDescriptor.
  };
  /// Those that are there.
  std::vector<Archive> archives() const;
  /// What to put where when images are missing.
  std::string image_advice() const;

  /// An index of the lists as they are now, with no shards yet.
  ShardIndex read_lists() const;
  /// Changes whenever read_lists might.
  std::uint64_t list_files_digest() const;
  /// Likewise for the file of class names. Never 0.
  std::uint64_t class_names_digest() const;
  /// The roots, in one spelling.
  SourceRoots roots() const;
};

/// The one spelling of a folder, which need not exist.
fs::path canonical_root(const fs::path& root);

}  // namespace wsol
