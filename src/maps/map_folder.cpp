#include "saved_maps.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/images/image.hpp"
#include "wsol/images/png.hpp"
#include "wsol/maps/npy.hpp"

namespace wsol {
namespace {

void read_png(const fs::path& path, RawMap& map) {
  check_file_size(path, max_image_bytes);
  const auto bytes = read_file(path);
  if (!bytes.starts_with("\x89PNG")) throw InputError("{} is not a PNG file", path);
  const auto [width, height] = read_image_size(bytes, path.string());
  map.set_shape({static_cast<std::size_t>(height), static_cast<std::size_t>(width)}, path);
  const auto png = decode_png(bytes, path.string());
  map.values.resize(map.pixels());
  for (std::size_t pixel = 0; pixel < map.pixels(); ++pixel) {
    const auto* samples = &png.values[pixel * png.channels];
    if (png.channels == 3 && (samples[0] != samples[1] || samples[0] != samples[2])) {
      throw InputError("{} is in colour; save the map as a grey PNG, without a colour map, or as .npy", path);
    }
    // Divided, as NumPy users do: a product with the reciprocal would quantise some levels one lower.
    map.values[pixel] = samples[0] / static_cast<double>(png.white);
  }
}

class MapFolder : public MapStore {
 public:
  explicit MapFolder(fs::path folder) : folder_(std::move(folder)) {}

  std::vector<std::string> names_for(std::string_view id) const override {
    const auto stem = without_extension(id);
    return {fmt::format("{}.npy", id), stem + ".npy", fmt::format("{}.png", id), stem + ".png"};
  }

  std::string layout() const override { return "in that folder"; }

  bool contains(const std::string& name) const override {
    std::error_code error;  // `read` explains errors other than absence.
    return fs::status(describe(name), error).type() != fs::file_type::not_found;
  }

  Provenance check_saved_for(const Split& split) const override { return check_saved_folder(folder_, split); }

  bool read(const std::string& name, RawMap& map) const override {
    (name.ends_with(".npy") ? read_npy : read_png)(describe(name), map);
    return true;
  }

  bool read_classes(const std::string& name, ClassMaps& maps) const override {
    return name.ends_with(".npy") && read_npy_dictionary(describe(name), maps);
  }

  std::string describe(const std::string& name) const override { return folder_ / name; }

 private:
  fs::path folder_;
};

}  // namespace

std::unique_ptr<MapStore> open_map_store(const fs::path& path) {
  if (!fs::exists(path)) throw InputError("--scoremap_root {} does not exist", path);
  return fs::is_regular_file(path) ? open_hdf5_maps(path) : std::make_unique<MapFolder>(path);
}

}  // namespace wsol
