#pragma once

#include <map>
#include <set>
#include <string>

#include "wsol/core/files.hpp"

namespace wsol::test {

/// Something that a user does to the dataset "Shapes", and may undo.
struct Edit {
  enum class Kind {
    unlist_image,   ///< From all of a split's lists.
    change_truth,   ///< A box or a mask.
    replace_image,  ///< By one of the same size and length.
    lose_image,
    swap_labels,  ///< Of two classes, in every split and in the names.
    resave_lists  ///< With other line ends, which means nothing.
  };
  Kind kind;
  std::string split;  ///< Empty for the last two.

  auto operator<=>(const Edit&) const = default;
  std::string name() const;
};
using Edits = std::set<Edit>;

/// Files' contents, by their paths under a folder.
using Files = std::map<fs::path, std::string>;

Files read_files(const fs::path& folder);
/// Makes the folder hold just these. Writes in place as editors do, and only what differs.
void write_files(const fs::path& folder, const Files& files);

struct Sources {
  Files images;  ///< Under the data root, masks included.
  Files lists;   ///< Under the metadata root.
};

Sources sources_after(const Edits& edits, bool has_masks);

}  // namespace wsol::test
