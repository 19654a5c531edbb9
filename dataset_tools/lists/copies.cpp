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
  std::unordered_map<std::uint64_t, std::size_t> by_content;
  std::unordered_map<std::string, std::size_t> by_name;
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_stem;
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto path = without_extension(photos[photo].id);
    const auto stem = file_name_of(path);
    join(photo, by_content.emplace(photos[photo].content, photo).first->second);
    // Each folder may number its images anew, but Roboflow's splits are of one upload.
    const auto mark = stem.find(".rf.");
    const auto name = mark == std::string_view::npos
                          ? std::string(path)
                          : fmt::format("{}\n{}", photos[photo].class_folder, stem.substr(0, mark));
    join(photo, by_name.emplace(name, photo).first->second);
    by_stem[stem].push_back(photo);
  }
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto path = without_extension(photos[photo].id);
    const auto stem = file_name_of(path);
    for (const auto other : unaltered_stems(stem)) {
      const auto beside = std::string(path.substr(0, path.size() - stem.size())).append(other);
      // 12_aug1 and 12_aug2 are of one photograph even if that is not kept, but cat_aug1 and cat_aug2 need not be.
      const bool is_numbered = other.find_first_of("0123456789") != std::string_view::npos;
      if (const auto namesakes = by_stem.find(other);
          namesakes != by_stem.end() && namesakes->second.size() == 1 && is_numbered) {
        join(photo, namesakes->second.front());
      } else if (by_name.contains(beside) ||
                 (is_numbered && stem.starts_with(other) && stem.substr(other.size() + 1).starts_with("aug"))) {
        join(photo, by_name.emplace(beside, photo).first->second);
      }
    }
  }
  for (std::size_t photo = 0; photo < photos.size(); ++photo) first[photo] = root_of(photo);
  return first;
}

}  // namespace wsol::listing
