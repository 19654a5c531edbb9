#include "layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "image_finder.hpp"
#include "names.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

using Folders = std::vector<std::string>;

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
  std::string split_of(Folders path) const {
    const auto name = path.back();
    const bool has_subfolders = children_.contains(path);
    path.pop_back();
    if (split_in_name(name).empty()) return "";
    const auto& neighbours = children_.at(path);
    const auto names_a_split = [](const std::string& other) { return !split_in_name(other).empty(); };
    if (neighbours.size() > 1 && std::ranges::all_of(neighbours, names_a_split)) return split_in_name(name);
    auto split = split_of_name(name);
    const auto is_other_split = [&](const std::string& other) {
      return !split_of_name(other).empty() && split_of_name(other) != split;
    };
    if (neighbours.size() == 1 || has_subfolders || std::ranges::any_of(neighbours, is_other_split)) return split;
    return "";
  }

  bool has_one_child(const Folders& path) const { return children_.contains(path) && children_.at(path).size() == 1; }

 private:
  std::map<Folders, std::set<std::string>> children_;
};

struct Placement {
  std::string split;
  Folders others;  ///< The folders besides the split's.
};

Placement place(const Folders& folders, const FolderTree& tree) {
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
  return {"", folders};
}

/// Takes off the first folder of all, for as long as it is the same one and no class.
void unwrap(std::map<Folders, Placement>& placements) {
  while (true) {
    std::set<std::string> firsts;
    bool goes_deeper = false;
    for (const auto& [folders, placement] : placements) {
      if (!placement.others.empty()) firsts.insert(placement.others.front());
      goes_deeper = goes_deeper || placement.others.size() > 1;
    }
    const bool are_plain = std::ranges::all_of(firsts, is_plain_image_folder);
    if (firsts.empty() || !(are_plain || (firsts.size() == 1 && goes_deeper))) return;
    for (auto& [folders, placement] : placements) {
      if (!placement.others.empty()) placement.others.erase(placement.others.begin());
    }
  }
}

/// By split. VOC's trainval.txt serves for train where it is not divided further.
std::map<std::string, fs::path> split_lists_in(const fs::path& folder) {
  std::map<std::string, fs::path> lists;
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(folder, absent)) {
    const auto split = split_of_name(path.stem().native());
    if (path.extension() != ".txt" || split.empty()) continue;
    if (!lists.emplace(split, path).second) {
      throw InputError("{} and {} both list the {} images; move one of them away", lists.at(split), path, split);
    }
  }
  if (!lists.contains("train") && fs::exists(folder / "trainval.txt")) lists["train"] = folder / "trainval.txt";
  return lists;
}

std::map<std::string, fs::path> find_split_lists(const Photos& photos, const fs::path& root,
                                                 const fs::path& annotations) {
  std::vector<fs::path> folders{root};
  for (const auto& name : folders_of_path(photos.front().id)) folders.push_back(folders.back() / name);
  if (fs::is_directory(annotations)) folders.push_back(annotations);
  for (const auto& folder : folders) {
    for (const auto& candidate : {folder, folder / "ImageSets/Main", folder / "ImageSets/Segmentation"}) {
      if (auto lists = split_lists_in(candidate); lists.size() > 1) return lists;
    }
  }
  return {};
}

void apply_split_list(const std::string& split, const fs::path& list, const ImageFinder& finder, Photos& photos) {
  for (const auto& line : split_words(read_text(list, max_list_bytes), "\r\n")) {
    auto match = finder.find(line, list);
    // A label may follow the name.
    if (match.photos.empty()) match = finder.find(line.substr(0, line.find_first_of(" \t,")), list);
    if (match.photos.size() > 1) throw InputError("{} in {} is ambiguous: several images have that name", line, list);
    if (match.photos.empty()) continue;
    auto& photo = photos[match.photos.front()];
    if (!photo.split.empty() && photo.split != split) {
      throw InputError("{} lists {}, which is listed for {} too; an image belongs to one split", list, photo.id,
                       photo.split);
    }
    photo.split = split;
  }
}

void leave_out_unplaced(Photos& photos, const std::string& cause, Omissions& omissions) {
  std::erase_if(photos, [&](const Photo& photo) {
    if (photo.split.empty()) omissions.add(cause, photo.id);
    return photo.split.empty();
  });
}

bool has_splits(const Photos& photos) {
  return std::ranges::any_of(photos, [](const Photo& photo) { return !photo.split.empty(); });
}

}  // namespace

void read_folders(Photos& photos, Omissions& omissions) {
  std::set<Folders> leaves;
  for (const auto& photo : photos) leaves.insert(folders_of_path(photo.id));
  const FolderTree tree(leaves);
  std::map<Folders, Placement> placements;
  for (const auto& folders : leaves) placements[folders] = place(folders, tree);
  const auto is_in_split = [](const auto& entry) { return !entry.second.split.empty(); };
  if (std::ranges::any_of(placements, is_in_split)) std::erase_if(placements, std::not_fn(is_in_split));
  unwrap(placements);
  for (auto& photo : photos) {
    const auto found = placements.find(folders_of_path(photo.id));
    if (found == placements.end()) continue;
    photo.split = found->second.split;
    if (!found->second.others.empty()) photo.class_folder = found->second.others.front();
  }
  if (has_splits(photos)) leave_out_unplaced(photos, "images outside the split folders", omissions);
}

std::string read_listed_splits(Photos& photos, const fs::path& root, const fs::path& annotations,
                               Omissions& omissions) {
  if (has_splits(photos)) return "the folders";
  std::string source;
  if (const auto lists = find_split_lists(photos, root, annotations); !lists.empty()) {
    const ImageFinder finder(photos);
    for (const auto& [split, list] : lists) apply_split_list(split, list, finder, photos);
    source = fmt::format("the lists in {}", lists.begin()->second.parent_path());
  }
  if (!has_splits(photos)) {
    std::set<std::string> named;
    for (const auto& photo : photos) named.insert(photo.annotated_split);
    named.erase("");
    if (named.size() < 2) return "";
    for (auto& photo : photos) photo.split = photo.annotated_split;
    source = "the names of the annotation files";
  }
  leave_out_unplaced(photos, "images that no split lists", omissions);
  return source;
}

}  // namespace wsol
