#pragma once

#include <filesystem>
#include <vector>

#include "wsol/core/settings.hpp"
#include "wsol/lists/mask_rule.hpp"

namespace wsol {

/// What was really read in opening a split.
struct SplitOrigin {
  /// One kind of file that shards are packed from.
  struct Source {
    enum class State {
      unused,   ///< The request did not need it.
      checked,  ///< It was read, or the shards were found to agree with it.
      gone      ///< It is not there, so the shards could not be compared with it.
    };
    State state = State::unused;
    std::filesystem::path root;    ///< As the flag gave it, made absolute.
    std::filesystem::path folder;  ///< The dataset's, under that root.
  };

  Source lists;
  Source images;
  Source masks;
  Source shards;       ///< Unused if the lists, or the files themselves, were read.
  MaskRule mask_rule;  ///< The one in force, wherever it came from.

  /// Whether any source is gone.
  bool is_from_shards_alone() const;
  /// For a result to record. Holds the roots that were read, under their flags' names; `read_from`; and, where they
  /// apply, `not_compared`, which names sources, and the mask rule.
  Settings settings() const;
  /// The dataset's folders that are there, whether or not this request needed them. No output belongs in them.
  std::vector<std::filesystem::path> folders() const;
};

}  // namespace wsol
