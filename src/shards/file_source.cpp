#include "file_source.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <random>

#include "wsol/core/checksum.hpp"
#include "wsol/core/log.hpp"
#include "wsol/images/image.hpp"
#include "wsol/images/masks.hpp"

namespace wsol {
namespace {

/// In the folder of the shards, which has room for the images, unless that is absent or read-only.
RawFile nameless_file(const fs::path& shards) {
  const auto folder = ::access(shards.c_str(), W_OK) == 0 ? shards : fs::temp_directory_path();
  RawFile file(folder / fmt::format("spool.{:08x}.unpublished", std::random_device()()), RawFile::Mode::write);
  fs::remove(file.path());
  return file;
}

}  // namespace

FileSource::FileSource(const SplitLocation& location, const ShardIndex& index, std::span<const std::int64_t> shards,
                       std::initializer_list<FileKind> kinds)
    : location_(location), paths_(location), mask_rule_(index.mask_rule), archives_(location.archives()) {
  std::set<std::string> folders;
  std::set<std::pair<FileKind, std::string_view>> named_archives;
  for (const auto shard : shards) {
    for (const auto kind : kinds) {
      for (const auto path : listed_files(index, shard, kind)) {
        const auto named = archive_named_in(path);
        if ((archives_.empty() && named.empty()) || is_present(paths_.in_folder(kind, path))) continue;
        if (!named.empty()) named_archives.emplace(kind, named);
        const auto normal = fs::path(path).lexically_normal();
        places_.push_back({checksum(normal.native())});
        for (const auto& part : normal.parent_path()) folders.insert(part);
      }
    }
  }
  if (places_.empty()) return;
  std::ranges::sort(places_, {}, &Place::path_hash);
  for (const auto& archive : archives_) log::info("Reading {}", archive.path);
  std::set<fs::path> seen;  // One archive may hold both images and masks.
  for (const auto& [kind, name] : named_archives) {
    const auto path = paths_.folder(kind) / name;
    if (!is_file(path) || !seen.insert(path).second) continue;
    archives_.push_back({path, fs::path(name).lexically_normal().native() + '/', true});
  }
  for (int archive = 0; archive < std::ssize(archives_); ++archive) scan(archive, folders);
}

std::optional<std::size_t> FileSource::find(const std::string& normal_path) const {
  const auto found = std::ranges::equal_range(places_, checksum(normal_path), {}, &Place::path_hash);
  if (found.empty()) return std::nullopt;
  return found.begin() - places_.begin();
}

FileSource::Place* FileSource::claim(const std::string& member_path, int archive) {
  const auto& [archive_path, prefix, is_named_in_ids] = archives_[archive];
  // An id may lack the member's leading folders. The member that needs the fewest taken off is the one.
  std::string_view rest = member_path;
  std::int16_t depth = 0;
  auto file = find(paths_.as_listed(prefix + std::string(rest)));
  while (!file) {
    const auto slash = rest.find('/');
    if (slash == std::string_view::npos || is_named_in_ids) return nullptr;
    rest.remove_prefix(slash + 1);
    ++depth;
    file = find(paths_.as_listed(prefix + std::string(rest)));
  }
  auto& place = places_[*file];
  if (place.state != Place::State::not_found) {
    if (place.archive == archive && place.depth == depth) {
      throw InputError("{} holds more than one file that could be {}{}", archive_path, prefix, rest);
    }
    if (place.depth <= depth) return nullptr;
  }
  place.archive = archive;
  place.depth = depth;
  return &place;
}

void FileSource::fill(Place& place, const ArchiveMember& member) {
  place.size = static_cast<std::uint32_t>(std::clamp<std::int64_t>(member.size, 0, max_image_bytes + 1));
  place.state = Place::State::in_archive;
  place.offset = member.offset.value_or(0);
  if (member.offset || place.size > max_image_bytes) return;
  if (!spool_) spool_.emplace(nameless_file(location_.shards));
  place.state = Place::State::in_spool;
  place.offset = spool_->size();
  const auto bytes = member.read();
  spool_->write(place.offset, std::as_bytes(std::span(bytes)));
}

void FileSource::scan(int archive, const std::set<std::string>& folders) {
  const auto& path = archives_[archive].path;
  std::map<std::string, std::string> target_of_link;
  std::map<Place*, std::string> linked;
  const auto visit = [&](const ArchiveMember& member) {
    if (member.link) target_of_link[member.path] = *member.link;
    auto* place = claim(member.path, archive);
    if (place == nullptr) return;
    if (member.link) {
      place->state = Place::State::broken_link;  // Until its target is found.
      linked[place] = member.path;
    } else {
      linked.erase(place);
      fill(*place, member);
    }
  };
  scan_archive(path, visit, [&](const std::string& name) { return folders.contains(name); });
  if (!target_of_link.empty()) scan_link_targets(archive, target_of_link, linked);
}

void FileSource::scan_link_targets(int archive, const std::map<std::string, std::string>& target_of_link,
                                   const std::map<Place*, std::string>& linked) {
  const auto is_lacking = [](const Place& place) { return place.state == Place::State::not_found; };
  if (linked.empty() && std::ranges::none_of(places_, is_lacking)) return;
  std::multimap<std::string, Place*> waiting;
  for (const auto& [place, link] : linked) waiting.emplace(follow_links(link, target_of_link), place);
  std::multimap<std::string, std::string> links_to;
  for (const auto& [link, target] : target_of_link) links_to.emplace(follow_links(link, target_of_link), link);

  scan_archive(archives_[archive].path, [&](const ArchiveMember& member) {
    if (member.link) return;
    std::vector<Place*> places;
    for (auto [entry, end] = waiting.equal_range(member.path); entry != end; ++entry) places.push_back(entry->second);
    // A link to one of the member's folders gives it another name.
    for (auto slash = member.path.find('/'); slash != std::string::npos; slash = member.path.find('/', slash + 1)) {
      for (auto [entry, end] = links_to.equal_range(member.path.substr(0, slash)); entry != end; ++entry) {
        if (auto* place = claim(entry->second + member.path.substr(slash), archive)) places.push_back(place);
      }
    }
    if (places.empty()) return;
    auto& first = *places.front();
    fill(first, member);  // Which can be read only once.
    for (auto* place : places) {
      place->state = first.state;
      place->offset = first.offset;
      place->size = first.size;
    }
  });
}

const FileSource::Place* FileSource::in_archive(std::string_view path) const {
  if (places_.empty()) return nullptr;
  const auto file = find(fs::path(path).lexically_normal());
  return file && places_[*file].state != Place::State::not_found ? &places_[*file] : nullptr;
}

std::string FileSource::origin(FileKind kind, std::string_view path) const {
  const auto* place = in_archive(path);
  if (place == nullptr || archives_[place->archive].is_named_in_ids) return paths_.in_folder(kind, path);
  return fmt::format("{} in {}", path, archives_[place->archive].path);
}

std::int64_t FileSource::size(FileKind kind, std::string_view path) const {
  const auto* place = in_archive(path);
  if (place != nullptr && place->state == Place::State::broken_link) {
    throw InputError(
        "{} is missing: it is a link to a file that the archive does not hold; make the archive with tar -h",
        origin(kind, path));
  }
  std::error_code error;
  const std::int64_t bytes = place != nullptr ? place->size : fs::file_size(paths_.in_folder(kind, path), error);
  if (error == std::errc::no_such_file_or_directory) throw MissingFile(origin(kind, path));
  if (error) throw InputError("cannot read {}: {}", origin(kind, path), error.message());
  if (bytes > max_image_bytes) {
    throw InputError("{} is over the limit of {} bytes", origin(kind, path), max_image_bytes);
  }
  return bytes;
}

std::string FileSource::read(FileKind kind, std::string_view path) const {
  const auto bytes = size(kind, path);
  const auto* place = in_archive(path);
  if (place == nullptr) return RawFile(paths_.in_folder(kind, path)).read(0, bytes);
  if (spool_ && place->state == Place::State::in_spool) return spool_->read(place->offset, bytes);
  return RawFile(archives_[place->archive].path).read(place->offset, bytes);
}

TruthMask FileSource::read_mask(const SplitLists& lists, std::int64_t image, FileFaults& faults) const {
  TruthMask mask(map_pixels, mask_background);
  const auto [first, end] = lists.truth_of(image);
  for (auto item = first; item < end; ++item) {
    const auto path = lists.mask_paths[item];
    if (path.empty()) continue;
    noting_fault(faults, [&] {
      const auto bytes = read(FileKind::mask, path);
      const auto name = origin(FileKind::mask, path);
      if (item == first) {
        paint_ignored(bytes, name, mask);
      } else if (const auto doubt = paint_instance(bytes, name, mask_rule_, mask)) {
        faults.push_back({fmt::format("{} {}", name, *doubt), FileFault::Kind::unclear_mask});
      }
    });
  }
  return mask;
}

std::string FileSource::read_class_runs(const SplitLists& lists, std::int64_t image, FileFaults& faults) const {
  std::string runs;
  noting_fault(faults, [&] {
    const auto path = lists.class_masks[image];
    const auto name = origin(FileKind::mask, path);
    const auto mask = decode_class_mask(read(FileKind::mask, path), name);
    if (const auto [width, height] = lists.sizes[image]; mask.size != GridSize{height, width}) {
      throw InputError("{} is {}x{}, but image_sizes.txt says {}x{}; a class mask has its image's size", name,
                       mask.size.width, mask.size.height, width, height);
    }
    runs.assign(reinterpret_cast<const char*>(mask.runs.data()), std::span(mask.runs).size_bytes());
  });
  return runs;
}

}  // namespace wsol
