#include "map_saver.hpp"

#include <cstring>
#include <fstream>
#include <random>

#include "map_store.hpp"
#include "npy.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/text.hpp"

namespace wsol {

MapSaver::MapSaver(fs::path path, Split split, Communicator group)
    : path_(std::move(path)), split_(std::move(split)), group_(std::move(group)) {
  if (const auto ending = lowercase(path_.extension().string()); ending != ".h5" && ending != ".hdf5") return;
  unfinished_ = group_.broadcast(fmt::format("{}.{:08x}.unpublished", path_, std::random_device()()));
  group_.on_root([&] {
    if (fs::is_directory(path_))
      throw InputError("--save_scoremaps {} is a folder, but is named as an HDF5 file", path_);
    publish(unfinished_, [&](const fs::path& temporary) { first_byte_ = create_hdf5_maps(temporary, split_); });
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
  if (unfinished_.empty()) return;
  group_.on_root([&] { publish(path_, [&](const fs::path& temporary) { fs::rename(unfinished_, temporary); }); });
}

}  // namespace wsol
