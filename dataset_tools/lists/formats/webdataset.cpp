#include <algorithm>
#include <set>

#include "../inventory.hpp"
#include "../names.hpp"
#include "json.hpp"
#include "wsol/core/text.hpp"
#include "wsol/fetch/archive.hpp"
#include "wsol/images/image.hpp"

namespace wsol::listing {
namespace {

/// The members of a shard whose paths are the same up to the first dot of the file's name.
struct Sample {
  Photo photo;
  std::string class_name;
};

bool is_tar(const std::string& file) {
  return file.ends_with(".tar") || file.ends_with(".tar.gz") || file.ends_with(".tgz");
}

bool holds_classes(const fs::path& tar) {
  bool found = false;
  scan_archive(tar, [&](const ArchiveMember& member) { found = found || member.path.ends_with(".cls"); });
  return found;
}

void add_member(const ArchiveMember& member, const std::string& tar, std::map<std::string, Sample>& samples,
                Omissions& omissions) {
  const auto file = file_name_of(member.path);
  if (member.link || file.starts_with('.')) return;
  const auto ending = file.substr(std::min(file.find('.'), file.size()));
  auto& sample = samples[member.path.substr(0, member.path.size() - ending.size())];
  const auto id = fmt::format("{}/{}", tar, member.path);
  if (has_image_extension(ending) && without_extension(ending).empty() && sample.photo.id.empty()) {
    try {
      check_size(id, member.size, max_image_bytes);
      sample.photo = photo_of(id, member.read(), id);
      sample.photo.folders = folders_of_path(composed(member.path));
    } catch (const InputError& error) {
      omissions.add("images that cannot be read", error.what());
    }
  } else if ((ending == ".cls" || ending == ".class") && member.size < max_line_bytes) {
    sample.class_name = trim(member.read());
  } else if (ending == ".json" && member.size < max_line_bytes) {
    const auto record = parse_json(member.read(), id);
    for (const char* key : {"cls", "class", "label"}) {
      if (sample.class_name.empty()) sample.class_name = text_of(record, key);
    }
    omissions.add("members of shards of which only the class is read", id);
  } else {
    omissions.add("members of shards that are neither the image nor its class", id);
  }
}

}  // namespace

void read_webdataset(const fs::path& root, const std::vector<std::string>& files, Photos& photos, Table& table,
                     Omissions& omissions) {
  const bool has_loose_images = !photos.empty();
  for (const auto& tar : files) {
    if (!is_tar(tar)) continue;
    // Beside images, a tar is mostly what they were unpacked from.
    const auto name = file_name_of(tar).substr(0, file_name_of(tar).rfind(".t"));
    const bool is_numbered = name.size() > 3 && parse_number(name.substr(name.size() - 3));
    if (has_loose_images && !(is_numbered && holds_classes(root / tar))) continue;

    std::map<std::string, Sample> samples;
    scan_archive(root / tar, [&](const ArchiveMember& member) { add_member(member, tar, samples, omissions); });
    auto& source = table.sources.emplace_back(source_of(root / tar, tar, false));
    source.is_recognised = true;
    // The shard's own name is no class, but it may name a split.
    auto folders = folders_of_path(source.context);
    const auto is_split = [](const std::string& folder) { return !split_of_name(folder).empty(); };
    if (!source.split.empty() && std::ranges::none_of(folders, is_split)) folders.push_back(source.split);
    for (auto& [key, sample] : samples) {
      auto& photo = sample.photo;
      if (photo.id.empty()) continue;
      photo.folders.insert(photo.folders.begin(), folders.begin(), folders.end());
      auto& row = table.rows.emplace_back(row_of(source, photo.id, RegionKind::none));
      if (!sample.class_name.empty()) row.classes = {sample.class_name};
      photos.push_back(std::move(photo));
    }
  }
}

}  // namespace wsol::listing
