#include "wsol/maps/map_writer.hpp"

#include <cstring>
#include <fstream>

#include "saved_maps.hpp"
#include "wsol/core/text.hpp"
#include "wsol/maps/npy.hpp"

namespace wsol {

bool names_map_stack(const fs::path& path) {
  const auto ending = lowercase(path.extension().string());
  return ending == ".h5" || ending == ".hdf5";
}

void check_map_place(const fs::path& path, const MapSet& set) {
  if (path.empty()) return;
  const auto place = resolve_path(path);
  if (!names_map_stack(path)) return check_folder_is_free(place, set);
  if (fs::is_directory(place)) throw InputError("--save_scoremaps {} is a folder, but is named as an HDF5 file", path);
  Output().claim_file("--save_scoremaps", path, is_saved_map_stack);
}

MapWriter::MapWriter(fs::path path, MapSet set, Communicator group)
    : path_(std::move(path)), set_(std::move(set)), group_(std::move(group)) {
  if (path_.empty()) return;
  if (names_map_stack(path_)) unfinished_ = group_.broadcast(aside_name(path_).string());
  group_.on_root([&] {
    check_map_place(path_, set_);
    if (unfinished_.empty()) {
      output_.lock(path_);
      record_start_of_saving(path_, set_);
    } else {
      publish(unfinished_, [&](const fs::path& temporary) { first_byte_ = create_map_stack(temporary, path_, set_); });
    }
  });
  group_.all_reduce(std::span(&first_byte_, 1));
}

MapWriter::~MapWriter() {
  std::error_code ignored;
  if (!unfinished_.empty() && group_.is_root()) fs::remove(unfinished_, ignored);
}

fs::path MapWriter::file_of(std::int64_t image) const { return path_ / (set_.maps[image].id + ".npy"); }

void MapWriter::leave_out(std::int64_t image) const {
  if (!path_.empty()) fs::remove(file_of(image));
}

void MapWriter::save(std::int64_t image, const ScoreMap& map) const {
  if (path_.empty()) return;
  if (unfinished_.empty()) return write_npy(file_of(image), map);
  // A map fills whole pages of the file, so ranks on different nodes never write the same one.
  constexpr std::int64_t map_bytes = map_pixels * sizeof(double);
  std::fstream file(unfinished_, std::ios::binary | std::ios::in | std::ios::out);
  file.seekp(first_byte_ + (image * map_bytes)).write(reinterpret_cast<const char*>(map.data()), map_bytes);
  file.close();
  if (!file) throw Error("cannot write {}: {}", path_, std::strerror(errno));
}

void MapWriter::finish() {
  if (path_.empty()) return;
  if (unfinished_.empty()) return group_.on_root([&] { record_end_of_saving(path_, set_); });
  group_.on_root([&] { publish(path_, [&](const fs::path& temporary) { fs::rename(unfinished_, temporary); }); });
}

}  // namespace wsol
