#include "file_source.hpp"

#include <algorithm>
#include <random>

#include "wsol/core/checksum.hpp"
#include "wsol/core/delimited.hpp"
#include "wsol/core/log.hpp"
#include "wsol/fetch/archive.hpp"
#include "wsol/images/image.hpp"

namespace wsol {
namespace {

constexpr std::string_view v2_prefix = "val2/";

bool is_imagenet_v2(const SplitLocation& location) { return location.dataset == "ILSVRC" && location.split == "val"; }

bool is_present(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

RawFile nameless_file(const fs::path& folder) {
  fs::create_directories(folder);
  RawFile file(folder / fmt::format("spool.{:08x}.unpublished", std::random_device()()), RawFile::Mode::write);
  fs::remove(file.path());
  return file;
}

}  // namespace

FileSource::FileSource(const SplitLocation& location, const ShardIndex& index, std::span<const std::int64_t> shards)
    : location_(location) {
  read_new_names();
  const auto archives = location.archives();
  if (archives.empty()) return;
  std::set<std::string> folders;
  places_.reserve(index.lists.size() + index.lists.mask_paths.size());
  const auto want = [&](Kind kind, std::string_view path) {
    if (path.empty() || is_present(in_folder(kind, path))) return;
    const auto normal = fs::path(path).lexically_normal();
    places_.push_back({checksum(normal.native())});
    for (const auto& part : normal.parent_path()) folders.insert(part);
  };
  for (const auto shard : shards) {
    for (auto [image, end] = index.images_of(shard); image < end; ++image) {
      if (index.storage.kind != Storage::Kind::truth) want(Kind::image, index.lists.ids[image]);
      if (index.lists.truth_kind != TruthKind::masks) continue;
      for (auto [item, last] = index.lists.truth_of(image); item < last; ++item)
        want(Kind::mask, index.lists.mask_paths[item]);
    }
  }
  if (places_.empty()) return;
  std::ranges::sort(places_, {}, &Place::path_hash);
  for (const auto& archive : archives) {
    log::info("Reading {}", archive.path);
    archives_.emplace_back(archive.path);
    scan(archives_.size() - 1, archive.prefix, folders);
  }
}

void FileSource::read_new_names() {
  if (!is_imagenet_v2(location_) || !is_present(location_.lists / "mapping.txt")) return;
  for (DelimitedFile file(location_.lists / "mapping.txt", "old name,new name"); file.next();) {
    file.expect_fields(2, 2);
    const auto id = fmt::format("{}{}", v2_prefix, file.path_field(0));
    const auto new_name = fmt::format("{}{}", v2_prefix, file.path_field(1));
    new_name_of_[id] = new_name;
    id_of_[new_name] = id;
  }
}

std::optional<std::size_t> FileSource::find(const std::string& normal_path) const {
  const auto found = std::ranges::equal_range(places_, checksum(normal_path), {}, &Place::path_hash);
  return found.empty() ? std::nullopt : std::optional<std::size_t>(found.begin() - places_.begin());
}

void FileSource::scan(std::uint8_t archive, const std::string& prefix, const std::set<std::string>& folders) {
  const auto visit = [&](const ArchiveMember& member) {
    std::string_view rest = member.path;
    for (std::int16_t depth = 0;; ++depth) {
      const auto name = prefix + std::string(rest);
      const auto file = find(id_of_.contains(name) ? id_of_.at(name) : name);
      auto* place = file ? &places_[*file] : nullptr;
      if (place != nullptr && place->archive == archive && place->depth == depth) {
        throw InputError("{} holds more than one file that could be {}", archives_[archive].path(), name);
      }
      if (place != nullptr && (!place->archive || depth < place->depth)) {
        const auto size = static_cast<std::uint32_t>(std::clamp<std::int64_t>(member.size, 0, max_image_bytes + 1));
        *place = {place->path_hash, member.offset.value_or(0), size, depth, archive};
        if (!member.offset && size <= max_image_bytes) {
          if (!spool_) spool_.emplace(nameless_file(location_.shards));
          place->offset = ~spool_->size();
          const auto bytes = member.read();
          spool_->write(~place->offset, std::as_bytes(std::span(bytes)));
        }
      }
      if (place != nullptr || rest.find('/') == std::string_view::npos) return;
      rest.remove_prefix(rest.find('/') + 1);
    }
  };
  scan_archive(archives_[archive].path(), visit, [&](const std::string& name) { return folders.contains(name); });
}

fs::path FileSource::in_folder(Kind kind, std::string_view path) const {
  auto plain = (kind == Kind::image ? location_.images : location_.masks) / path;
  if (!is_imagenet_v2(location_) || !path.starts_with(v2_prefix)) return plain;
  const auto renamed = new_name_of_.find(path);
  for (const auto name : {path, renamed == new_name_of_.end() ? path : std::string_view(renamed->second)}) {
    for (const char* top : {"val2", "imagenetv2-threshold0.7", "imagenetv2-threshold0.7-format-val"}) {
      if (auto candidate = location_.images / top / name.substr(v2_prefix.size()); is_present(candidate))
        return candidate;
    }
  }
  return plain;
}

const FileSource::Place* FileSource::in_archive(std::string_view path) const {
  const auto file = find(fs::path(path).lexically_normal());
  return file && places_[*file].archive ? &places_[*file] : nullptr;
}

std::string FileSource::origin(Kind kind, std::string_view path) const {
  const auto* place = in_archive(path);
  return place != nullptr ? fmt::format("{} in {}", path, archives_[*place->archive].path())
                          : in_folder(kind, path).string();
}

std::int64_t FileSource::size(Kind kind, std::string_view path) const {
  const auto* place = in_archive(path);
  std::error_code error;
  const std::int64_t bytes = place != nullptr ? place->size : fs::file_size(in_folder(kind, path), error);
  if (error == std::errc::no_such_file_or_directory) throw InputError("{} is missing", origin(kind, path));
  if (error) throw InputError("cannot read {}: {}", origin(kind, path), error.message());
  if (bytes > max_image_bytes)
    throw InputError("{} is over the limit of {} bytes", origin(kind, path), max_image_bytes);
  return bytes;
}

std::string FileSource::read(Kind kind, std::string_view path) const {
  const auto bytes = size(kind, path);
  const auto* place = in_archive(path);
  if (place == nullptr) return RawFile(in_folder(kind, path)).read(0, bytes);
  return place->offset < 0 ? spool_->read(~place->offset, bytes)
                           : archives_[*place->archive].read(place->offset, bytes);
}

std::string FileSource::advice() const {
  if (!is_imagenet_v2(location_) || !new_name_of_.empty()) return location_.image_advice();
  return fmt::format(
      "The release of ImageNetV2 with hashed file names needs {}, which wsol_data fetch gets; do not "
      "rename its files. {}",
      location_.lists / "mapping.txt", location_.image_advice());
}

}  // namespace wsol
