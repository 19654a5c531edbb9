#include "map_saver.hpp"

#include <cstring>
#include <fstream>
#include <random>

#include "map_store.hpp"
#include "npy.hpp"
#include "saved_maps_record.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/text.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/outputs.hpp"

namespace wsol {

namespace {

bool names_hdf5_maps(const fs::path& path) {
  const auto ending = lowercase(path.extension().string());
  return ending == ".h5" || ending == ".hdf5";
}

}  // namespace

void check_scoremap_output(const fs::path& path, const Split& split) {
  if (path.empty()) return;
  const auto place = resolve_path(path);
  if (!names_hdf5_maps(path)) return check_folder_is_free(place, split);
  if (fs::is_directory(place)) throw InputError("--save_scoremaps {} is a folder, but is named as an HDF5 file", path);
  OutputGuard().claim_file("--save_scoremaps", path, is_saved_hdf5_maps);
}

MapSaver::MapSaver(fs::path path, Split split, Settings source, Communicator group)
    : path_(std::move(path)), split_(std::move(split)), source_(std::move(source)), group_(std::move(group)) {
  if (path_.empty()) return;
  group_.on_root([&] { check_scoremap_output(path_, split_); });
  if (!names_hdf5_maps(path_)) {
    group_.on_root([&] { record_saving(path_, split_, source_, Saving::begun); });
    return;
  }
  unfinished_ = group_.broadcast(fmt::format("{}.{:08x}.unpublished", path_, std::random_device()()));
  group_.on_root([&] {
    publish(unfinished_, [&](const fs::path& temporary) { first_byte_ = create_hdf5_maps(temporary, path_, split_); });
  });
  group_.all_reduce(std::span(&first_byte_, 1));
}

MapSaver::~MapSaver() {
  std::error_code ignored;
  if (!unfinished_.empty() && group_.is_root()) fs::remove(unfinished_, ignored);
}

void MapSaver::save(std::int64_t image, const ScoreMap& map) const {
  if (path_.empty()) return;
  if (unfinished_.empty()) return write_npy(path_ / fmt::format("{}.npy", split_.id(image)), map);
  // A map fills whole pages of the file, so ranks on different nodes never write the same one.
  constexpr std::int64_t map_bytes = map_pixels * sizeof(double);
  std::fstream file(unfinished_, std::ios::binary | std::ios::in | std::ios::out);
  file.seekp(first_byte_ + (image * map_bytes)).write(reinterpret_cast<const char*>(map.data()), map_bytes);
  file.close();
  if (!file) throw Error("cannot write {}: {}", path_, std::strerror(errno));
}

void MapSaver::finish() {
  if (path_.empty()) return;
  if (unfinished_.empty()) return group_.on_root([&] { record_saving(path_, split_, source_, Saving::finished); });
  group_.on_root([&] { publish(path_, [&](const fs::path& temporary) { fs::rename(unfinished_, temporary); }); });
}

}  // namespace wsol
