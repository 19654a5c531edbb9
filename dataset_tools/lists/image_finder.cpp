#include "image_finder.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "names.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

/// What a bucket's images have in common besides their stem.
enum BucketKind : char { by_stem = 's', by_path = 'p', by_one_folder = 'o', by_all_folders = 'a', by_split = 't' };

/// More images than this that fit a name equally are not ranked: the name is ambiguous.
constexpr std::size_t most_candidates = 64;

std::string with_slashes(std::string_view name) {
  auto path = composed(name);
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string_view stem_of(std::string_view path) { return without_image_extension(file_name_of(path)); }

/// Label Studio puts eight hexadecimal digits and a dash before the name of a file that is uploaded.
std::string_view without_upload_prefix(std::string_view file) {
  return file.find_first_not_of("0123456789abcdef") == 8 && file[8] == '-' ? file.substr(9) : file;
}

bool may_tell(const std::string& folder) { return !is_plain_image_folder(folder) && split_of_name(folder).empty(); }

bool has_folder(const std::vector<std::string>& folders, const std::string& folder) {
  return std::ranges::find(folders, folder) != folders.end();
}

}  // namespace

struct ImageFinder::Query {
  Folders folders;  ///< The source's, and then the name's.
  Place place;
  std::string stem;
  std::string extension;
};

std::string ImageFinder::key(char kind, std::span<const std::string> folders, std::string_view stem) {
  std::string text(1, kind);
  for (const auto& folder : folders) text.append(folder).push_back('/');
  return text.append(stem);
}

const ImageFinder::Bucket& ImageFinder::bucket(char kind, std::span<const std::string> folders,
                                               std::string_view stem) const {
  static const Bucket none;
  const auto found = buckets_.find(key(kind, folders, stem));
  return found == buckets_.end() ? none : found->second;
}

ImageFinder::ImageFinder(const Photos& photos) : photos_(photos), places_(photos.size()) {
  std::unordered_map<std::string, std::size_t> images_in;
  for (const auto& photo : photos) {
    for (const auto& folder : std::set(photo.folders.begin(), photo.folders.end())) ++images_in[folder];
  }
  for (const auto& [folder, count] : images_in) {
    if (count < photos.size() && may_tell(folder)) telling_folders_.insert(folder);
  }
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    const auto id = composed(photos[photo].id);
    const auto stem = stem_of(id);
    auto& [telling, split] = places_[photo];
    split = photos[photo].split;
    for (const auto& folder : photos[photo].folders) {
      if (!telling_folders_.contains(folder) || has_folder(telling, folder)) continue;
      telling.push_back(folder);
      buckets_[key(by_one_folder, {&folder, 1}, stem)].push_back(photo);
    }
    buckets_[key(by_all_folders, telling, stem)].push_back(photo);
    buckets_[key(by_split, {&split, 1}, stem)].push_back(photo);
    buckets_[key(by_path, folders_of_path(id), stem)].push_back(photo);
    auto& namesakes = buckets_[key(by_stem, {}, stem)];
    namesakes.push_back(photo);
    names_repeat_across_splits_ = names_repeat_across_splits_ || places_[namesakes.front()].split != split;
    if (!split.empty()) splits_.insert(split);
  }
}

bool ImageFinder::knows(std::string_view name) const {
  const auto path = with_slashes(name);
  const auto stem = stem_of(path);
  return !bucket(by_stem, {}, stem).empty() || !bucket(by_stem, {}, without_upload_prefix(stem)).empty();
}

void ImageFinder::add_folders_of(const Table& table) {
  std::unordered_map<std::string, std::set<std::string>> children;
  for (const auto& source : table.sources) {
    if (!source.is_of_one_image) continue;
    std::string parent;
    for (const auto& folder : folders_of_path(source.context)) {
      children[parent].insert(folder);
      parent += folder + '/';
    }
  }
  const auto known = telling_folders_;
  for (const auto& [parent, folders] : children) {
    if (std::ranges::none_of(folders, [&](const auto& folder) { return known.contains(folder); })) continue;
    for (const auto& folder : folders) {
      if (may_tell(folder) && !is_truth_folder(folder)) telling_folders_.insert(folder);
    }
  }
}

ImageFinder::Bucket ImageFinder::candidates(const Query& query) const {
  const auto& wanted = query.place.telling;
  const bool needs_split = names_repeat_across_splits_ && splits_.contains(query.place.split);
  const auto fitting = [&](const Bucket& some, std::span<const std::string> needed) {
    Bucket found;
    for (const auto photo : some) {
      const auto& place = places_[photo];
      if (needs_split && place.split != query.place.split) continue;
      const auto is_held = [&](const std::string& folder) { return has_folder(place.telling, folder); };
      if (std::ranges::all_of(needed, is_held)) found.push_back(photo);
      if (found.size() > most_candidates) break;
    }
    return found;
  };
  if (auto same = fitting(bucket(by_all_folders, wanted, query.stem), {}); !same.empty()) return same;

  // Images that have these folders and more.
  const auto* smallest = &bucket(by_stem, {}, query.stem);
  if (needs_split) smallest = &bucket(by_split, {&query.place.split, 1}, query.stem);
  for (const auto& folder : wanted) {
    if (const auto& some = bucket(by_one_folder, {&folder, 1}, query.stem); some.size() < smallest->size()) {
      smallest = &some;
    }
  }
  auto found = fitting(*smallest, wanted);

  // Images that have only some of them, the innermost first, or none.
  for (auto end = wanted.size(); end > 0; --end) {
    for (std::size_t start = 0; start < end && found.empty(); ++start) {
      found = fitting(bucket(by_all_folders, std::span(wanted).subspan(start, end - start), query.stem), {});
    }
  }
  return found.empty() ? fitting(bucket(by_all_folders, {}, query.stem), {}) : found;
}

ImageFinder::Bucket ImageFinder::likeliest(const Bucket& candidates, const Query& query) const {
  if (candidates.size() == 1 || candidates.size() > most_candidates) return candidates;
  std::map<std::array<std::int64_t, 4>, Bucket> by_rank;
  for (const auto photo : candidates) {
    const auto& folders = photos_[photo].folders;
    const auto ending = std::ranges::mismatch(std::views::reverse(folders), std::views::reverse(query.folders));
    const auto is_shared = [&](const std::string& folder) { return has_folder(query.folders, folder); };
    const std::array<std::int64_t, 4> rank{places_[photo].split == query.place.split ? 1 : 0,
                                           ending.in1 - folders.rbegin(), std::ranges::count_if(folders, is_shared),
                                           extension_of(photos_[photo].id) == query.extension ? 1 : 0};
    by_rank[rank].push_back(photo);
  }
  return by_rank.empty() ? Bucket() : by_rank.rbegin()->second;
}

ImageFinder::Match ImageFinder::search(const std::string& name, const Source& source, const std::string& split) const {
  Query query{.folders = folders_of_path(source.context),
              .place = {.split = split},
              .stem = std::string(stem_of(name)),
              .extension = extension_of(name)};
  if (bucket(by_stem, {}, query.stem).empty()) return {};
  auto own_folders = folders_of_path(name);
  std::erase(own_folders, ".");
  query.folders.insert(query.folders.end(), own_folders.begin(), own_folders.end());

  // The path itself, from the source's folder or from the dataset's.
  auto exact = bucket(by_path, query.folders, query.stem);
  if (exact.empty() && !own_folders.empty()) exact = bucket(by_path, own_folders, query.stem);
  if (!exact.empty()) return {likeliest(exact, query)};

  for (const auto& folder : query.folders) {
    if (!telling_folders_.contains(folder)) continue;
    std::erase(query.place.telling, folder);
    query.place.telling.push_back(folder);
  }
  // Outer folders are those of the machine on which the name was written, such as /home/dev.
  for (const auto& folder : std::span(own_folders).last(std::min<std::size_t>(own_folders.size(), 3))) {
    if (auto named = split_of_name(folder); !named.empty()) query.place.split = std::move(named);
  }
  auto found = likeliest(candidates(query), query);
  if (const std::string title(without_extension(file_name_of(source.context))); found.size() > 1) {
    // The file may be named for a folder, as cat.json or instances_val2017.json are.
    for (const auto& folder : {title, title.substr(title.rfind('_') + 1)}) query.folders.push_back(folder);
    if (telling_folders_.contains(title)) query.place.telling.push_back(title);
    if (auto closer = likeliest(candidates(query), query); closer.size() == 1) found = std::move(closer);
  }
  const bool has_splits = !found.empty() && !query.place.split.empty() && !places_[found.front()].split.empty();
  return {found, has_splits && places_[found.front()].split != query.place.split};
}

ImageFinder::Match ImageFinder::find(std::string_view name, const Source& source, const std::string& split) const {
  const auto path = with_slashes(name);
  auto match = search(path, source, split);
  if (const auto file = without_upload_prefix(file_name_of(path)); match.photos.empty() && file != file_name_of(path)) {
    match = search(std::string(file), source, split);
  }
  return match;
}

}  // namespace wsol::listing
