#include "saved_maps_record.hpp"

#include <map>
#include <set>

#include "map_store.hpp"
#include "wsol/core/json.hpp"

namespace wsol {
namespace {

constexpr int record_version = 1;
constexpr std::string_view record_prefix = ".saved.";

struct SavedRecord {
  std::map<std::string, int, std::less<>> labels;  ///< Of the maps of the last finished saving.
  std::set<std::string, std::less<>> leftovers;    ///< Maps of an unfinished or an earlier one.

  bool claims(std::string_view id) const { return labels.contains(id) || leftovers.contains(id); }
};

fs::path record_path(const fs::path& folder, const Split& split) {
  return folder / fmt::format("{}{}.{}.json", record_prefix, split.dataset(), split.name());
}

/// An id as the record holds it. JSON cannot hold bytes that are not UTF-8.
std::string recorded_id(std::string_view id) {
  return nlohmann::json::parse(nlohmann::json(id).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

SavedRecord read_record(const fs::path& path) {
  const auto json = read_json(path);
  try {
    if (const int version = json.at("format_version"); version > record_version) {
      throw InputError("{} has format version {}, and this wsol_dist reads up to {}; upgrade it", path, version,
                       record_version);
    }
    SavedRecord record;
    for (const auto& map : json.at("maps")) record.labels.emplace(map.at(0).get<std::string>(), map.at(1).get<int>());
    for (const auto& id : json.at("leftovers")) record.leftovers.insert(id.get<std::string>());
    return record;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is damaged; delete it to use the maps unchecked: {}", path, error.what());
  }
}

std::map<fs::path, SavedRecord> read_records(const fs::path& folder) {
  std::map<fs::path, SavedRecord> records;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    const auto name = entry.path().filename().string();
    if (name.starts_with(record_prefix) && name.ends_with(".json")) records[entry] = read_record(entry);
  }
  return records;
}

}  // namespace

void record_saving(const fs::path& folder, const Split& split, const Settings& source, Saving stage) {
  const auto path = record_path(folder, split);
  auto record = fs::exists(path) ? read_record(path) : SavedRecord();
  for (const auto& [id, label] : record.labels) record.leftovers.insert(id);
  auto maps = nlohmann::json::array();
  for (std::int64_t image = 0; image < split.size(); ++image) {
    const auto id = recorded_id(split.id(image));
    if (stage == Saving::begun) {
      record.leftovers.insert(id);
    } else {
      record.leftovers.erase(id);
      maps.push_back(nlohmann::json::array({id, split.label(image)}));
    }
  }
  const nlohmann::json json = {
      {"format_version", record_version}, {"source", source}, {"maps", maps}, {"leftovers", record.leftovers}};
  write_file(path, json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

void check_folder_is_free(const fs::path& folder, const Split& split) {
  if (!fs::exists(folder)) return;
  if (!fs::is_directory(folder)) {
    throw InputError("--save_scoremaps {} is a file; name a folder, or a file that ends in .h5", folder);
  }
  const auto records = read_records(folder);
  const auto store = open_map_folder(folder);
  for (std::int64_t image = 0; image < split.size(); ++image) {
    const auto id = recorded_id(split.id(image));
    if (std::ranges::any_of(records, [&](const auto& entry) { return entry.second.claims(id); })) continue;
    for (const auto& name : store->names_for(split.id(image))) {
      // A PNG would not be replaced, and is as likely the image or its mask as a map.
      if (!name.ends_with(".npy") || store->presence(name) == Presence::absent) continue;
      throw InputError(
          "--save_scoremaps would overwrite the map {}, which it has no record of writing; name another folder, or "
          "delete the maps in this one",
          folder / name);
    }
  }
}

void check_saved_label(const fs::path& store, const Split& split, std::int64_t image, int saved_label) {
  if (saved_label == split.label(image)) return;
  throw InputError("the map of {} in {} was saved for label {}, but the lists now give it {}; make the maps again",
                   split.id(image), store, saved_label, split.label(image));
}

void check_saved_folder(const fs::path& folder, const Split& split) {
  auto records = read_records(folder);
  // Splits may share ids, and then only the split's own record speaks for it.
  if (const auto own = record_path(folder, split); records.contains(own)) records = {{own, records.at(own)}};
  for (const auto& [path, record] : records) {
    for (std::int64_t image = 0; image < split.size(); ++image) {
      const auto id = recorded_id(split.id(image));
      if (const auto saved = record.labels.find(id); saved != record.labels.end()) {
        check_saved_label(folder, split, image, saved->second);
      } else if (record.leftovers.contains(id)) {
        throw InputError(
            "the map of {} in {} is left from a --save_scoremaps that did not finish or was replaced, so the maps may "
            "be "
            "of two models; save them again, or delete {} to score them as they are",
            id, folder, path);
      }
    }
  }
}

}  // namespace wsol
