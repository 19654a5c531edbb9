#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/shards/options.hpp"
#include "wsol/shards/shards.hpp"
#include "wsol/shards/split_origin.hpp"

namespace wsol {

inline constexpr std::array archive_endings{".tar", ".tar.gz", ".tgz", ".zip"};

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
  MaskRule given_rule;                  ///< By the flags.
  std::optional<MaskRule> listed_rule;  ///< Nothing if the lists are gone.

  /// The one in force, for shards that were `packed` with this.
  MaskRule mask_rule(const MaskRule& packed) const { return override_rule(listed_rule.value_or(packed), given_rule); }

  /// Whether the split has no lists though the dataset has some. A benchmark's train split is never removed: nothing is
  /// scored on it, and its lists are often left behind when shards are copied.
  bool is_removed() const;

  /// These places, each as yet unused.
  SplitOrigin origin() const;

  struct Archive {
    fs::path path;
    std::string prefix;            ///< As in ArchiveDescriptor.
    bool is_named_in_ids = false;  ///< They then have a member's whole path.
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
