#include "image_finder.hpp"

#include <algorithm>

#include "names.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

std::string without_image_extension(const std::string& path) {
  return has_image_extension(path) ? fs::path(path).replace_extension().string() : path;
}

std::string_view without_first_folder(std::string_view path) {
  const auto slash = path.find('/');
  return slash == std::string_view::npos ? "" : path.substr(slash + 1);
}

int shared_folders(const std::string& id, const std::string& context) {
  auto others = folders_of_path(context);
  others.push_back(fs::path(context).stem());
  int shared = 0;
  for (const auto& folder : folders_of_path(id)) {
    const auto split = split_in_name(folder);
    const auto is_like = [&](const auto& other) {
      return other == folder || (!split.empty() && split == split_in_name(other));
    };
    if (std::ranges::any_of(others, is_like)) ++shared;
  }
  return shared;
}

}  // namespace

ImageFinder::ImageFinder(const Photos& photos) : photos_(photos) {
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto stem = without_image_extension(photos[photo].id);
    for (std::string_view ending = stem; !ending.empty(); ending = without_first_folder(ending)) {
      by_ending_[std::string(ending)].push_back(photo);
    }
    for (const auto& folder : folders_of_path(stem)) folders_.insert(folder);
  }
}

ImageFinder::Match ImageFinder::find_by_ending(const std::string& name, const std::string& context) const {
  const auto stem = without_image_extension(name);
  std::string_view ending = stem;
  std::string dropped;  // The folder just before the ending.
  while (!ending.empty() && !by_ending_.contains(ending)) {
    dropped = ending.substr(0, ending.find('/'));
    ending = without_first_folder(ending);
  }
  if (ending.empty()) return {};

  // cat/1.jpg is not dog/1.jpg, where both are folders of this dataset. People do move images between splits.
  const bool names_a_class =
      folders_.contains(dropped) && split_in_name(dropped).empty() && !is_plain_image_folder(dropped);
  Match match{.strength = {1 + static_cast<int>(std::ranges::count(ending, '/')), 0}};
  std::pair<bool, int> best{false, -1};
  for (const auto photo : by_ending_.find(ending)->second) {
    const auto& id = photos_[photo].id;
    if (names_a_class && std::ranges::count(folders_of_path(id), dropped) == 0) continue;
    const std::pair rank{fs::path(id).extension() == fs::path(name).extension(), shared_folders(id, context)};
    if (rank > best) match.photos.clear();
    if (rank >= best) match.photos.push_back(photo);
    best = std::max(best, rank);
  }
  match.strength.second = best.second;
  return match;
}

ImageFinder::Match ImageFinder::find(std::string name, const std::string& context) const {
  std::ranges::replace(name, '\\', '/');
  const auto path = fs::path(name).lexically_normal();
  auto match = find_by_ending(path, context);
  // Label Studio puts eight hexadecimal digits and a dash before the name of a file that is uploaded.
  const auto file = path.filename().string();
  if (match.photos.empty() && file.find_first_not_of("0123456789abcdef") == 8 && file[8] == '-') {
    match = find_by_ending(file.substr(9), context);
  }
  return match;
}

}  // namespace wsol
