#pragma once

#include "sources.hpp"

namespace wsol::test {

/// Something that a user does by hand to the drawn dataset, and may undo.
struct Edit {
  enum class Kind {
    unlist_image,   ///< From all of a split's lists.
    change_truth,   ///< A box or a mask.
    replace_image,  ///< By one of the same size and length.
    lose_image,
    move_to_test,  ///< An image of train or val.
    copy_to_test,  ///< Likewise, under another name.
    swap_labels,   ///< Of two classes, in every split and in the names.
    resave_lists   ///< With other line ends, which means nothing.
  };
  Kind kind;
  std::string split;  ///< Empty for the last two.

  auto operator<=>(const Edit&) const = default;
  std::string name() const;
};
using Edits = std::set<Edit>;

/// With masks, train has no truth, so its images cannot go to test.
Sources sources_after(const Edits& edits, bool has_masks);

}  // namespace wsol::test
