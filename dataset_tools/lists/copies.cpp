#include "copies.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "names.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

/// Whether these words, added to an image's name, say that it was altered.
bool says_altered(std::string_view addition) {
  static const auto alterations = split_words(
      "aug augment augmentation augmented blur blurred bright brightness contrast copy crop cropped deg flip fliplr "
      "flipped flipud hflip jitter mirror mirrored noise noisy resized rot rotate rotated rotation scaled sharpened "
      "shear shift shifted translated vflip zoom zoomed");
  const auto words = words_of_name(addition);
  // PlantVillage's copies end in _new30degFlipLR and the like.
  const std::size_t first = words.size() > 1 && words.front() == "new" ? 1 : 0;
  return !words.empty() && std::ranges::count(alterations, words[first]) > 0;
}

/// The stem of the file whose whole name is inside this one, or "": cat_1 of cat_1.jpg_2, or of Augmentor's
/// cat_original_cat_1.jpg_UUID.
std::string_view quoted_stem(std::string_view stem) {
  for (auto mark = stem.find('_'); mark != std::string_view::npos; mark = stem.find('_', mark + 1)) {
    if (!has_image_extension(stem.substr(0, mark))) continue;
    constexpr std::string_view prefix_end = "_original_";
    const auto quoted = without_extension(stem.substr(0, mark));
    const auto place = quoted.find(prefix_end);
    return place == std::string_view::npos ? quoted : quoted.substr(place + prefix_end.size());
  }
  return "";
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
    const auto quoted = quoted_stem(stem);
    for (const auto other : quoted.empty() ? unaltered_stems(stem) : std::vector{quoted}) {
      const auto beside = std::string(path.substr(0, path.size() - stem.size())).append(other);
      // 12_aug1 and 12_aug2 are of one photograph even if that is not kept, but cat_aug1 and cat_aug2 need not be.
      const bool is_numbered = other.find_first_of("0123456789") != std::string_view::npos;
      if (const auto namesakes = by_stem.find(other);
          namesakes != by_stem.end() && namesakes->second.size() == 1 && is_numbered) {
        join(photo, namesakes->second.front());
      } else if (by_name.contains(beside) || !quoted.empty() ||
                 (is_numbered && stem.starts_with(other) && stem.substr(other.size() + 1).starts_with("aug"))) {
        join(photo, by_name.emplace(beside, photo).first->second);
      }
    }
  }
  for (std::size_t photo = 0; photo < photos.size(); ++photo) first[photo] = root_of(photo);
  return first;
}

}  // namespace wsol::listing
