#include "saved_maps.hpp"

#include <map>
#include <set>

#include "wsol/core/json.hpp"
#include "wsol/records/formats.hpp"

namespace wsol {
namespace {

constexpr std::string_view record_prefix = ".saved.";
/// Before format 2, all that `predict` left in its folder. It does not say which class the maps are of.
constexpr const char* mark_of_predict = ".predicted";

struct FolderRecord {
  Settings source;
  Provenance provenance;
  std::map<std::string, SavedMap> maps;  ///< Of the last finished saving, by recorded_id.
  std::set<std::string> leftovers;       ///< Of an unfinished or an earlier one.
};

fs::path record_path(const fs::path& folder, const std::string& set_name) {
  return folder / fmt::format("{}{}.json", record_prefix, set_name);
}

std::string dump_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// An id as the record holds it. JSON cannot hold bytes that are not UTF-8.
std::string recorded_id(std::string_view id) { return nlohmann::json::parse(dump_text(id)); }

FolderRecord read_record(const fs::path& path) {
  FolderRecord record;
  formats::map_folder.read(path, "delete it to use the maps unchecked", [&](const nlohmann::json& file) {
    file.at("source").get_to(record.source);
    file.at("leftovers").get_to(record.leftovers);
    if (file.contains("provenance")) record.provenance = parse_provenance(file["provenance"].dump(), path.string());
    for (const auto& map : file.at("maps")) {
      record.maps[map.at(0)] = {map.at(0), map.at(1), map.size() > 2 ? map[2].get<ImageUse>() : ImageUse::unseen};
    }
  });
  return record;
}

void write_record(const fs::path& path, const FolderRecord& record) {
  auto maps = nlohmann::json::array();
  for (const auto& [id, map] : record.maps) maps.push_back(nlohmann::json::array({id, map.label, map.use}));
  write_file(path, dump_text({{"format_version", formats::map_folder.version},
                              {"source", record.source},
                              {"provenance", nlohmann::json::parse(format_provenance(record.provenance))},
                              {"maps", maps},
                              {"leftovers", record.leftovers}}) +
                       '\n');
}

std::map<fs::path, FolderRecord> read_records(const fs::path& folder) {
  std::map<fs::path, FolderRecord> records;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    const auto name = entry.path().filename().string();
    if (name.starts_with(record_prefix) && name.ends_with(".json")) records[entry] = read_record(entry);
  }
  return records;
}

}  // namespace

void check_saved_map(const SavedMap& saved, const Provenance& provenance, const fs::path& store, const Split& split,
                     std::int64_t image) {
  if (!provenance.is_of_true_class) {
    throw InputError(
        "the maps in {} are of each image's predicted class, and the benchmark scores those of its true class; use "
        "wsol_dist evaluate --checkpoint, or predict with --use_true_class",
        store);
  }
  if (saved.label != split.label(image)) {
    throw InputError("the map of {} in {} was saved for label {}, but the lists now give it {}; make the maps again",
                     saved.id, store, saved.label, split.label(image));
  }
  const bool is_training_part = saved.use == ImageUse::trained_on && provenance.trained_on.split == split.name();
  if (is_training_part || (split.name() == "test" && saved.use != ImageUse::unseen)) {
    throw InputError(
        "the map of {} in {} is by a model that was {} on that image; score it on images that it has not seen",
        saved.id, store, saved.use == ImageUse::trained_on ? "trained" : "chosen");
  }
}

void record_start_of_saving(const fs::path& folder, const MapSet& set) {
  auto others = read_records(folder);
  const auto path = record_path(folder, set.name);
  auto own = std::move(others[path]);
  others.erase(path);
  for (const auto& [id, map] : std::exchange(own.maps, {})) own.leftovers.insert(id);
  std::set<fs::path> changed;
  for (const auto& map : set.maps) {
    const auto id = recorded_id(map.id);
    own.leftovers.insert(id);
    for (auto& [other_path, other] : others) {
      if (other.maps.erase(id) + other.leftovers.erase(id) > 0) changed.insert(other_path);
    }
  }
  write_record(path, own);  // First, so that no map is ever without a record.
  for (const auto& other_path : changed) write_record(other_path, others.at(other_path));
}

void record_end_of_saving(const fs::path& folder, const MapSet& set) {
  const auto path = record_path(folder, set.name);
  FolderRecord record{set.source, set.provenance, {}, read_record(path).leftovers};
  for (const auto& map : set.maps) {
    const auto id = recorded_id(map.id);
    record.leftovers.erase(id);
    record.maps[id] = map;
  }
  write_record(path, record);
}

void check_folder_is_free(const fs::path& folder, const MapSet& set) {
  if (!fs::exists(folder)) return;
  if (!fs::is_directory(folder)) {
    throw InputError("--save_scoremaps {} is a file; name a folder, or a file that ends in .h5", folder);
  }
  if (fs::exists(folder / mark_of_predict)) return;
  const auto records = read_records(folder);
  for (const auto& map : set.maps) {
    const auto id = recorded_id(map.id);
    const auto claims = [&](const auto& entry) {
      return entry.second.maps.contains(id) || entry.second.leftovers.contains(id);
    };
    if (std::ranges::any_of(records, claims)) continue;
    // A PNG would not be replaced, and is as likely the image or its mask as a map.
    for (const auto& name : {map.id + ".npy", without_extension(map.id) + ".npy"}) {
      if (!fs::exists(folder / name)) continue;
      throw InputError(
          "--save_scoremaps would overwrite the map {}, which it has no record of writing; name another folder, or "
          "delete the maps in this one",
          folder / name);
    }
  }
}

Provenance check_saved_folder(const fs::path& folder, const Split& split) {
  const auto records = read_records(folder);
  const bool is_of_predict = fs::exists(folder / mark_of_predict);
  const Provenance* found = nullptr;
  for (std::int64_t image = 0; image < split.size() && (is_of_predict || !records.empty()); ++image) {
    const auto id = recorded_id(split.map_name(image));
    bool is_recorded = false;
    for (const auto& [path, record] : records) {
      if (record.leftovers.contains(id)) {
        throw InputError(
            "the map of {} in {} is left from a --save_scoremaps that did not finish or was replaced, so the maps may "
            "be of two models; save them again, or delete {} to score them as they are",
            id, folder, path);
      }
      if (!record.maps.contains(id)) continue;
      check_saved_map(record.maps.at(id), record.provenance, folder, split, image);
      if (found != nullptr &&
          (found->weights != record.provenance.weights || found->map_flags != record.provenance.map_flags)) {
        throw InputError("the maps of {} {} in {} are of two models; save them again", split.dataset(), split.name(),
                         folder);
      }
      found = &record.provenance;
      is_recorded = true;
    }
    if (is_of_predict && !is_recorded) {
      throw InputError(
          "wsol_dist predict saved the map of {} in {} without saying of which class; save the maps again, or if they "
          "are one model's with --use_true_class, delete {}",
          id, folder, folder / mark_of_predict);
    }
  }
  return found == nullptr ? Provenance() : *found;
}

}  // namespace wsol
