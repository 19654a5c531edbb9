#include "layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "names.hpp"

namespace wsol::listing {
namespace {

using Folders = std::vector<std::string>;

/// "seg" of seg_train.
std::vector<std::string> words_beside_split(const std::string& name) {
  auto words = words_of_name(name);
  std::erase_if(words, [](const std::string& word) { return !split_in_name(word).empty(); });
  return words;
}

/// The folders that hold images, by their parent's path.
class FolderTree {
 public:
  explicit FolderTree(const std::set<Folders>& leaves) {
    for (const auto& leaf : leaves) {
      for (auto folder = leaf.begin(); folder != leaf.end(); ++folder)
        children_[{leaf.begin(), folder}].insert(*folder);
    }
  }

  /// The split of the last folder of `path`, or "". A class may be called "train" too, so its neighbours decide.
  std::string split_of(Folders path) {
    const auto name = path.back();
    const bool has_subfolders = children_.contains(path);
    path.pop_back();
    if (split_in_name(name).empty()) return "";
    const auto& neighbours = children_.at(path);
    auto [place, is_new] = splits_among_.try_emplace(path);
    auto& [all_name_splits, splits, splits_by_other_words] = place->second;
    if (is_new) {
      all_name_splits = std::ranges::none_of(neighbours, &std::string::empty, split_in_name);
      for (const auto& other : neighbours) {
        if (auto split = split_of_name(other); !split.empty()) splits.insert(std::move(split));
        if (auto split = split_in_name(other); !split.empty()) {
          splits_by_other_words[words_beside_split(other)].insert(std::move(split));
        }
      }
    }
    // As seg_train and seg_test are, and the classes bullet_train and test_tube are not.
    const bool has_counterpart = splits_by_other_words.at(words_beside_split(name)).size() > 1;
    if (has_counterpart || (neighbours.size() > 1 && all_name_splits)) return split_in_name(name);
    return neighbours.size() == 1 || has_subfolders || splits.size() > 1 ? split_of_name(name) : "";
  }

  bool has_one_child(const Folders& path) const { return children_.contains(path) && children_.at(path).size() == 1; }

 private:
  struct Neighbours {
    bool all_name_splits = false;
    std::set<std::string> splits;
    std::map<std::vector<std::string>, std::set<std::string>> splits_by_other_words;
  };

  std::map<Folders, std::set<std::string>> children_;
  std::map<Folders, Neighbours> splits_among_;  ///< By their parent.
};

struct Placement {
  std::string split;
  Folders others;  ///< The folders besides the split's.
};

Placement place(const Folders& folders, FolderTree& tree, const NamedSplits& named) {
  for (auto folder = folders.begin(); folder != folders.end(); ++folder) {
    auto below = std::next(folder);
    const auto split = tree.split_of({folders.begin(), below});
    if (split.empty()) continue;
    // Unpacking train.zip into a folder of its name gives train/train.
    if (below != folders.end() && *below == *folder && tree.has_one_child({folders.begin(), below})) ++below;
    Placement placement{split, {folders.begin(), folder}};
    placement.others.insert(placement.others.end(), below, folders.end());
    return placement;
  }
  for (auto below = folders.end(); below != folders.begin(); --below) {
    const auto found = named.find(fmt::to_string(fmt::join(folders.begin(), below, "/")));
    if (found != named.end()) return {found->second, {below, folders.end()}};
  }
  return {"", folders};
}

/// Takes off the first folder of all if none is a class: they are plain, or with `takes_wrapper` all the same one above
/// others. Returns whether it did.
bool unwrap(const std::vector<Placement*>& placements, bool takes_wrapper) {
  std::set<std::string> firsts;
  bool goes_deeper = false;
  for (const auto* placement : placements) {
    if (!placement->others.empty()) firsts.insert(placement->others.front());
    goes_deeper = goes_deeper || placement->others.size() > 1;
  }
  const bool is_wrapper = takes_wrapper && firsts.size() == 1 && goes_deeper;
  if (firsts.empty() || !(is_wrapper || std::ranges::all_of(firsts, is_plain_image_folder))) return false;
  for (auto* placement : placements) {
    if (!placement->others.empty()) placement->others.erase(placement->others.begin());
  }
  return true;
}

}  // namespace

void read_folders(Photos& photos, const NamedSplits& named) {
  std::set<Folders> leaves;
  for (const auto& photo : photos) leaves.insert(photo.folders);
  FolderTree tree(leaves);
  std::map<Folders, Placement> placements;
  std::map<std::string, std::vector<Placement*>> by_split;
  std::vector<Placement*> in_any_split;
  for (const auto& folders : leaves) {
    auto& placement = placements[folders] = place(folders, tree, named);
    by_split[placement.split].push_back(&placement);
    if (!placement.split.empty()) in_any_split.push_back(&placement);
  }
  for (bool has_changed = true; has_changed;) {
    has_changed = unwrap(in_any_split, true);
    // Train may have class folders where val has only images/.
    for (const auto& [split, of_split] : by_split) has_changed = has_changed || unwrap(of_split, split.empty());
  }
  for (auto& photo : photos) {
    const auto& [split, others] = placements.at(photo.folders);
    photo.split = split;
    if (!others.empty()) photo.class_folder = others.front();
  }
}

}  // namespace wsol::listing
