#include <algorithm>

#include "names.hpp"
#include "resolve.hpp"

namespace wsol::listing {
namespace {

/// The weightiest row that gives the photo a split, or none.
const Row* row_with_split(const Photo& photo) {
  const Row* best = nullptr;
  const Row* rival = nullptr;
  for (const auto* row : photo.rows) {
    if (row->split.empty() || row->source->is_prediction) continue;
    // A class may be called "train", and so may the folder or the file of its annotations.
    if (row->split_weight != Weight::stated && split_of_name(photo.class_folder) == row->split) continue;
    if (best == nullptr || row->split_weight > best->split_weight) {
      best = row;
      rival = nullptr;
    } else if (row->split_weight == best->split_weight && row->split != best->split) {
      rival = row;
    }
  }
  if (rival == nullptr) return best;
  if (!photo.split.empty() && best->split_weight != Weight::stated) return nullptr;
  throw InputError(
      "{} is in {} by {}, and in {} by {}; an image belongs to one split. --ignore_files leaves out the files of "
      "another division",
      photo.id, best->split, best->source->path, rival->split, rival->source->path);
}

/// Files may divide a split's folder further, into splits that have no folder. Otherwise the folder holds, and a list
/// that contradicts it is refused. Forgets the rows that do not count.
void yield_to_folders(const Photos& photos, std::vector<const Row*>& rows, Omissions& omissions) {
  std::map<std::string, std::set<std::string>> splits_in_folder;
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto& folder = photos[photo].split;
    if (!folder.empty()) splits_in_folder[folder].insert(rows[photo] == nullptr ? folder : rows[photo]->split);
  }
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto* row = rows[photo];
    const auto& folder = photos[photo].split;
    if (row == nullptr || folder.empty()) continue;
    // Where all of test/ is listed as val, that is the same division under another name.
    const bool is_divided = splits_in_folder.at(folder).size() > 1;
    if (is_divided && !splits_in_folder.contains(row->split)) continue;
    rows[photo] = nullptr;
    if (row->split == folder || row->split_weight == Weight::fallback) continue;
    if (is_divided && row->split_weight == Weight::stated) {
      throw InputError(
          "{} lies in the folder of {}, but {} lists it for {}; move it, or leave the list out with "
          "--ignore_files",
          photos[photo].id, folder, row->source->path, row->split);
    }
    omissions.add("splits that a file names for an image in the folder of another",
                  fmt::format("{} for {} in {}", row->split, photos[photo].id, row->source->path));
  }
}

/// One file such as instances_val2017.json that has all there is to know divides nothing.
bool divide_nothing(const Photos& photos, const std::vector<const Row*>& rows) {
  std::set<std::string> named;
  bool has_other_images = false;
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto* row = rows[photo];
    if (!photos[photo].split.empty() || (row != nullptr && row->split_weight == Weight::stated)) return false;
    if (row != nullptr) named.insert(row->split);
    const bool has_class = !photos[photo].rows.empty() || !photos[photo].class_folder.empty();
    has_other_images = has_other_images || (row == nullptr && has_class);
  }
  return named.empty() || (named.size() == 1 && (named.contains("train") || !has_other_images));
}

/// Where all are named as train_1.jpg and test_1.jpg are.
bool take_splits_from_names(Photos& photos) {
  const auto split_of = [](const Photo& photo) { return split_in_name(without_extension(file_name_of(photo.id))); };
  std::set<std::string> named;
  for (const auto& photo : photos) {
    if (named.insert(split_of(photo)).first->empty()) return false;
  }
  if (named.size() < 2) return false;
  for (auto& photo : photos) photo.split = split_of(photo);
  return true;
}

}  // namespace

std::set<std::string> resolve_splits(Photos& photos, Omissions& omissions) {
  std::vector<const Row*> rows(photos.size());
  std::ranges::transform(photos, rows.begin(), row_with_split);
  yield_to_folders(photos, rows, omissions);
  if (divide_nothing(photos, rows)) {
    if (take_splits_from_names(photos)) return {"the images' names"};
    return {};
  }

  std::set<std::string> origins;
  bool has_train = false;
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    if (const auto* row = rows[photo]) {
      photos[photo].split = row->split;
      origins.insert(row->source->is_of_one_image ? "the annotations' folders" : row->source->context);
    } else if (!photos[photo].split.empty()) {
      origins.insert("the folders");
    }
    has_train = has_train || photos[photo].split == "train";
  }
  // Where only val or test is named, the rest is train.
  std::erase_if(photos, [&](const Photo& photo) {
    if (has_train && photo.split.empty()) omissions.add("images that are in no split's folder or list", photo.id);
    return has_train && photo.split.empty();
  });
  return origins;
}

}  // namespace wsol::listing
