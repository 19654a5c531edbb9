#include "copies.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "names.hpp"

namespace wsol::listing {
namespace {

/// Whether these words, added to an image's name, say that it was altered.
bool says_altered(std::string_view addition) {
  static const std::set<std::string> alterations{
      "aug",     "augment", "augmented", "blur",     "blurred", "bright",   "brightness", "copy",  "crop",
      "cropped", "flip",    "flipped",   "hflip",    "mirror",  "mirrored", "noise",      "noisy", "resized",
      "rot",     "rotate",  "rotated",   "rotation", "shift",   "vflip",    "zoom"};
  const auto words = words_of_name(addition);
  return !words.empty() && alterations.contains(words.front());
}

/// The stems that this one may be an altered copy of: cat_1 of cat_1_flip or of aug_3_cat_1.
std::vector<std::string_view> unaltered_stems(std::string_view stem) {
  constexpr const char* marks = "_-. ";
  std::vector<std::string_view> stems;
  const bool has_prefix = says_altered(stem);
  for (auto mark = stem.find_first_of(marks); mark != std::string_view::npos;
       mark = stem.find_first_of(marks, mark + 1)) {
    if (says_altered(stem.substr(mark))) stems.push_back(stem.substr(0, mark));
    if (has_prefix && words_of_name(stem.substr(0, mark)).size() == 1) stems.push_back(stem.substr(mark + 1));
  }
  return stems;
}

}  // namespace

std::string_view original_name(std::string_view stem) {
  const auto mark = stem.find(".rf.");
  return mark == std::string_view::npos ? stem : stem.substr(0, std::min(stem.rfind('_', mark), mark));
}

std::vector<std::size_t> find_originals(const Photos& photos) {
  std::vector<std::size_t> first(photos.size());
  std::iota(first.begin(), first.end(), 0);
  const auto root_of = [&](std::size_t photo) {
    while (first[photo] != photo) photo = first[photo] = first[first[photo]];
    return photo;
  };
  const auto join = [&](std::size_t one, std::size_t other) {
    const auto [lower, higher] = std::minmax({root_of(one), root_of(other)});
    first[higher] = lower;
  };
  // Names count within a class folder, since each may number its images anew.
  const auto key_of = [](const Photo& photo, std::string_view stem) {
    return photo.class_folder + '/' + std::string(stem);
  };
  std::unordered_map<std::uint64_t, std::size_t> by_content;
  std::unordered_map<std::string, std::size_t> by_upload;
  std::unordered_map<std::string_view, std::size_t> by_path;
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto path = without_extension(photos[photo].id);
    const auto stem = file_name_of(path);
    join(photo, by_content.emplace(photos[photo].content, photo).first->second);
    by_path.emplace(path, photo);
    if (const auto mark = stem.find(".rf."); mark != std::string_view::npos) {
      join(photo, by_upload.emplace(key_of(photos[photo], stem.substr(0, mark)), photo).first->second);
    }
  }
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto path = without_extension(photos[photo].id);
    const auto stem = file_name_of(path);
    for (const auto other : unaltered_stems(stem)) {
      const auto original = by_path.find(std::string(path.substr(0, path.size() - stem.size())).append(other));
      if (original != by_path.end()) join(photo, original->second);
    }
  }
  for (std::size_t photo = 0; photo < photos.size(); ++photo) first[photo] = root_of(photo);
  return first;
}

}  // namespace wsol::listing
