#include "shard_format.hpp"

#include <algorithm>

#include "wsol/core/error.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/core/text.hpp"
#include "wsol/records/formats.hpp"

namespace wsol {
namespace {

using Type = Hdf5File::Type;

/// Calls `visit(name, type, array)` for each array of a table, so that reading and writing cannot disagree.
template <typename Table, typename Visit>
void for_each_array(Table& table, Visit visit) {
  visit("ids", Type::uint8, table.lists.ids.bytes);
  visit("id_ends", Type::uint64, table.lists.ids.ends);
  visit("labels", Type::int32, table.lists.labels);
  visit("sizes", Type::int32, table.lists.sizes);
  visit("truth_ends", Type::uint64, table.lists.truth_ends);
  visit("boxes", Type::int32, table.lists.boxes);
  visit("mask_paths", Type::uint8, table.lists.mask_paths.bytes);
  visit("mask_path_ends", Type::uint64, table.lists.mask_paths.ends);
  visit("proxy", Type::int64, table.lists.proxy);
  visit("image_ends", Type::uint64, table.image_ends);
  visit("image_checksums", Type::uint64, table.image_checksums);
  visit("mask_checksums", Type::uint64, table.mask_checksums);
}

/// Likewise for the arrays that a file may lack.
template <typename Table, typename Visit>
void for_each_optional_array(Table& table, Visit visit) {
  visit("file_checksums", Type::uint64, table.file_checksums);
  visit("exact_boxes", Type::float64, table.lists.exact_boxes);
  visit("mask_foreground", Type::int32, table.mask_rule.foreground);
  visit("mask_ignore", Type::int32, table.mask_rule.ignored);
  visit("all_labels", Type::int32, table.lists.all_labels);
  visit("label_ends", Type::uint64, table.lists.label_ends);
  visit("box_labels", Type::int32, table.lists.box_labels);
  visit("class_mask_paths", Type::uint8, table.lists.class_masks.bytes);
  visit("class_mask_path_ends", Type::uint64, table.lists.class_masks.ends);
  visit("class_runs", Type::uint8, table.class_runs.bytes);
  visit("class_run_ends", Type::uint64, table.class_runs.ends);
}

void read_table(const Hdf5File& file, ShardTable& table) {
  table.storage = {static_cast<Storage::Kind>(file.attribute("storage")), static_cast<int>(file.attribute("side"))};
  table.lists.truth_kind = static_cast<TruthKind>(file.attribute("truth"));
  for_each_array(table, [&](const char* name, Type type, auto& array) { file.read(name, type, array); });
  for_each_optional_array(table, [&](const char* name, Type type, auto& array) {
    if (file.has(name)) file.read(name, type, array);
  });
}

/// As bytes, each followed by a zero.
void write_texts(Hdf5File& file, const std::string& name, const std::vector<std::string>& texts) {
  std::vector<char> bytes;
  for (const auto& text : texts) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    bytes.push_back('\0');
  }
  file.write(name, Type::uint8, bytes);
}

std::vector<std::string> read_texts(const Hdf5File& file, const std::string& name) {
  std::vector<char> bytes;
  file.read(name, Type::uint8, bytes);
  std::vector<std::string> texts(1);
  for (const char letter : bytes) {
    if (letter == '\0') {
      texts.emplace_back();
    } else {
      texts.back() += letter;
    }
  }
  texts.pop_back();
  return texts;
}

void write_sources(Hdf5File& file, const ShardIndex& index) {
  write_texts(file, "class_names", index.class_names);
  write_texts(file, "roots", {index.roots.metadata_root, index.roots.data_root, index.roots.mask_root});
  file.set_attribute("class_names_digest", index.class_names_digest);
  file.write("stamps", Type::uint64, index.stamps);
  if (!index.masks_not_binary.empty()) file.write("masks_not_binary", Type::uint8, index.masks_not_binary);
}

void read_sources(const Hdf5File& file, ShardIndex& index) {
  index.class_names = read_texts(file, "class_names");
  auto roots = read_texts(file, "roots");
  roots.resize(3);
  index.roots = {roots[0], roots[1], roots[2]};
  index.class_names_digest = file.attribute("class_names_digest");
  file.read("stamps", Type::uint64, index.stamps);
  if (file.has("masks_not_binary")) file.read("masks_not_binary", Type::uint8, index.masks_not_binary);
}

/// Before version 3, lossy and deep masks were painted otherwise, and deep images were resized from their top 8 bits.
/// Without their stamps, such files are compared by content when the split is next opened.
void migrate_to_version_3(ShardIndex& index) {
  for (auto& stamps : index.stamps) stamps.masks = 0;
  if (index.storage.kind != Storage::Kind::resized) return;
  for (std::int64_t image = 0; image < index.lists.size(); ++image) {
    const auto id = lowercase(index.lists.ids[image]);
    if (!id.ends_with(".jpg") && !id.ends_with(".jpeg")) index.stamps[image / index.images_per_shard].images = 0;
  }
}

/// Runs `read` on the file once its version is known to be ours, and blames any failure on the file.
template <typename Read>
void read_checked(const fs::path& path, Read read) {
  try {
    const Hdf5File file(path, Hdf5File::Mode::read);
    Format{"shard", shard_format_version}.check(static_cast<double>(file.attribute("format_version")), path.native());
    read(file);
  } catch (const UnreadableHdf5& error) {
    throw InputError("{} is damaged ({}); {}", path, error.reason(), damage_remedy);
  }
}

}  // namespace

std::string Storage::name() const {
  if (kind == Kind::resized) return fmt::format("resized{}", side);
  return kind == Kind::original ? "original" : "truth";
}

std::string ShardIndex::shard_name(std::int64_t shard) const {
  return fmt::format("{}{:016x}.h5", shard_prefix(shard, storage), shards[shard].key);
}

std::string shard_prefix(std::int64_t shard, const Storage& storage) {
  return fmt::format("{:03}-{}-", shard, storage.name());
}

std::pair<std::int64_t, std::int64_t> ShardIndex::images_of(std::int64_t shard) const {
  return {shard * images_per_shard, std::min((shard + 1) * images_per_shard, lists.size())};
}

fs::path index_path(const fs::path& folder, const Storage& storage) {
  return folder / fmt::format("index-{}.h5", storage.name());
}

std::vector<fs::path> find_hdf5_files(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> paths;
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(folder, absent)) {
    if (path.filename().string().starts_with(prefix) && path.extension() == ".h5") paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<fs::path> find_indexes(const fs::path& folder) { return find_hdf5_files(folder, "index-"); }

fs::path set_aside_path(const fs::path& folder, const Storage& storage) {
  return folder / fmt::format("outdated-{}.h5", storage.name());
}

std::vector<fs::path> find_set_aside(const fs::path& folder) { return find_hdf5_files(folder, "outdated-"); }

void write_table(Hdf5File& file, const ShardTable& table) {
  file.set_attribute("format_version", shard_format_version);
  file.set_attribute("storage", static_cast<std::uint64_t>(table.storage.kind));
  file.set_attribute("side", table.storage.side);
  file.set_attribute("truth", static_cast<std::uint64_t>(table.lists.truth_kind));
  for_each_array(table, [&](const char* name, Type type, const auto& array) { file.write(name, type, array); });
  for_each_optional_array(table, [&](const char* name, Type type, const auto& array) {
    if (!array.empty()) file.write(name, type, array);
  });
}

ShardTable read_shard_table(const fs::path& path, ShardEntry& entry) {
  ShardTable table;
  entry.seal = RawFile(path).stored_seal();
  read_checked(path, [&](const Hdf5File& file) {
    read_table(file, table);
    entry.images_offset = file.attribute("images_offset");
    entry.masks_offset = file.attribute("masks_offset");
  });
  return table;
}

void write_index(const fs::path& path, const ShardIndex& index) {
  publish(path, [&](const fs::path& temporary) {
    const RawFile raw(temporary, RawFile::Mode::write);
    {
      Hdf5File file(temporary, Hdf5File::Mode::create, path);
      write_table(file, index);
      file.set_attribute("class_count", index.class_count);
      file.set_attribute("images_per_shard", index.images_per_shard);
      file.set_attribute("list_files_digest", index.list_files_digest);
      file.set_attribute("lists_digest", index.lists_digest);
      file.set_attribute("unordered_digest", index.unordered_digest);
      file.write("shards", Type::uint64, index.shards);
      write_sources(file, index);
      file.flush();
    }
    raw.seal();
  });
}

ShardIndex read_index(const fs::path& path) {
  ShardIndex index;
  const RawFile raw(path);
  read_checked(path, [&](const Hdf5File& file) {
    if (!raw.matches_seal()) throw UnreadableHdf5(path, "its checksum is wrong");
    read_table(file, index);
    index.class_count = static_cast<int>(file.attribute("class_count"));
    index.images_per_shard = static_cast<std::int64_t>(file.attribute("images_per_shard"));
    index.list_files_digest = file.attribute("list_files_digest");
    index.lists_digest = file.attribute("lists_digest");
    index.unordered_digest = file.attribute("unordered_digest");
    file.read("shards", Type::uint64, index.shards);
    if (file.has("stamps")) read_sources(file, index);
    index.stamps.resize(index.shards.size());
    if (file.attribute("format_version") < 3) migrate_to_version_3(index);
  });
  return index;
}

}  // namespace wsol
