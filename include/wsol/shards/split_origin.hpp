#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "wsol/core/settings.hpp"
#include "wsol/images/masks.hpp"

namespace wsol {

/// What was really read in opening a split.
struct SplitOrigin {
  /// One kind of file that shards are packed from.
  struct Source {
    enum class State {
      unused,   ///< The request did not need it.
      checked,  ///< It was read, or the shards were found to agree with it.
      sampled,  ///< The split is so large that its folders and only some of its files were looked at.
      gone      ///< It is not there, so the shards could not be compared with it.
    };
    State state = State::unused;
    std::filesystem::path root;    ///< As the flag gave it, made absolute.
    std::filesystem::path folder;  ///< The dataset's, under that root.
  };

  Source lists;
  Source images;
  Source masks;
  Source shards;  ///< Unused if the lists were enough.
  MaskRule mask_rule;
  std::int64_t masks_not_binary = 0;  ///< The images with such a mask, if no flag says which values are foreground.

  /// Whether any source is gone.
  bool is_from_shards_alone() const;
  /// For a result to record. Holds the roots that were read, under their flags' names; `read_from`; and, where they
  /// apply, `not_compared` and `compared_by_sample`, which name sources, and the members on masks.
  Settings settings() const;
  /// The dataset's folders that are there, whether or not this request needed them. No output belongs in them.
  std::vector<std::filesystem::path> folders() const;
};

}  // namespace wsol
