#include <cmath>
#include <highfive/highfive.hpp>
#include <unordered_map>

#include "saved_maps.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/shards/hdf5_file.hpp"

namespace wsol {
namespace {

constexpr std::size_t most_stacked_maps = 20'000'000;
constexpr std::size_t longest_stacked_id = 4096;
// What a MapWriter adds to a stack.
constexpr const char* saved_labels = "saved_for_labels";
constexpr const char* saved_uses = "image_uses";
constexpr const char* saved_provenance = "provenance";

bool is_dataset(const HighFive::File& file, const std::string& name) {
  return file.exist(name) && file.getObjectType(name) == HighFive::ObjectType::Dataset;
}

/// A map's part of a dataset.
struct Slab {
  HighFive::DataSet dataset;
  std::vector<std::size_t> start;
  std::vector<std::size_t> shape;
};

/// HDF5 reads what was never written as the fill value, without a word.
bool holds_only_fill(const Slab& slab, const RawMap& map) {
  double fill = 0;
  H5Pget_fill_value(slab.dataset.getCreatePropertyList().getId(), H5T_NATIVE_DOUBLE, &fill);
  return std::ranges::all_of(map.values,
                             [&](double value) { return value == fill || (std::isnan(value) && std::isnan(fill)); });
}

bool has_all_chunks(const Slab& slab, const std::vector<hsize_t>& chunk) {
  std::vector<hsize_t> corner(chunk.size());
  corner[0] = slab.start[0] - (slab.start[0] % chunk[0]);
  while (true) {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(slab.dataset.getId(), corner.data(), &bytes) < 0 || bytes == 0) return false;
    // On to the next chunk, as an odometer turns.
    auto axis = std::ssize(chunk) - 1;
    for (; axis >= 0 && corner[axis] + chunk[axis] >= slab.start[axis] + slab.shape[axis]; --axis) corner[axis] = 0;
    if (axis < 0) return true;
    corner[axis] += chunk[axis];
  }
}

/// A map of nothing but the fill value passes only if it has storage of its own, which writing it allocated.
bool was_written(const Slab& slab, const RawMap& map) {
  const auto creation = slab.dataset.getCreatePropertyList();
  const auto layout = H5Pget_layout(creation.getId());
  bool has_own_storage =
      layout == H5D_CONTIGUOUS && slab.shape == slab.dataset.getDimensions() && slab.dataset.getStorageSize() > 0;
  if (layout == H5D_CHUNKED) {
    std::vector<hsize_t> chunk(slab.shape.size());
    H5Pget_chunk(creation.getId(), static_cast<int>(chunk.size()), chunk.data());
    if (!has_all_chunks(slab, chunk)) return false;
    has_own_storage = chunk[0] <= slab.shape[0];
  }
  auto allocation = H5D_ALLOC_TIME_DEFAULT;
  H5Pget_alloc_time(creation.getId(), &allocation);
  return (has_own_storage && allocation != H5D_ALLOC_TIME_EARLY) || !holds_only_fill(slab, map);
}

/// Either a dataset named after each image, or a stack `maps` with the images' `ids` in the same order.
class Hdf5Maps : public MapStore {
 public:
  explicit Hdf5Maps(const fs::path& path)
      : path_(path), file_(path, Hdf5File::Mode::read), is_complete_(is_saved_map_stack(path)) {
    file_.format_version(formats::map_stack.version);
    file_.use([&](const HighFive::File& file) {
      if (is_dataset(file, "maps")) open_stack(file);
      is_complete_ = is_complete_ || file.hasAttribute("complete");
    });
  }
  Hdf5Maps(const Hdf5Maps&) = delete;
  Hdf5Maps& operator=(const Hdf5Maps&) = delete;
  ~Hdf5Maps() override {
    file_.use([&](const HighFive::File& /*file*/) { stack_.reset(); });
  }

  std::vector<std::string> names_for(std::string_view id) const override {
    return {std::string(id), without_extension(id)};
  }

  std::string layout() const override {
    return stack_ ? "in 'ids'" : "among the datasets; a stack of maps must be named 'maps', beside its 'ids'";
  }

  bool contains(const std::string& name) const override {
    return file_.use(
        [&](const HighFive::File& file) { return stack_ ? rows_.contains(name) : is_dataset(file, name); });
  }

  Provenance check_saved_for(const Split& split) const override {
    Provenance provenance;
    std::vector<int> labels;
    std::vector<int> uses;
    file_.use([&](const HighFive::File& file) {
      for (const auto& [name, column] : {std::pair{saved_labels, &labels}, {saved_uses, &uses}}) {
        if (is_dataset(file, name) && file.getDataSet(name).getElementCount() == rows_.size())
          file.getDataSet(name).read(*column);
      }
      if (uses.empty()) return;
      provenance = parse_provenance(file.getAttribute(saved_provenance).read<std::string>(), path_.string());
    });
    uses.resize(labels.size());
    for (std::int64_t image = 0; image < split.size(); ++image) {
      const auto found = rows_.find(split.map_name(image));
      if (found == rows_.end() || found->second >= labels.size()) continue;
      const auto& [id, row] = *found;
      check_saved_map({id, labels[row], static_cast<ImageUse>(uses[row])}, provenance, path_, split, image);
    }
    return provenance;
  }

  bool read(const std::string& name, RawMap& map) const override {
    try {
      return file_.use([&](const HighFive::File& file) {
        const auto slab = slab_of(file, name);
        map.set_shape(slab.shape, describe(name));
        if (H5Pall_filters_avail(slab.dataset.getCreatePropertyList().getId()) <= 0) {
          throw InputError("{} is compressed by a plug-in, such as lzf; save it with gzip or uncompressed", path_);
        }
        map.values.resize(map.pixels());
        slab.dataset.select(slab.start, slab.shape).read_raw(map.values.data());
        return is_complete_ || was_written(slab, map);
      });
    } catch (const UnreadableHdf5& error) {
      throw InputError("cannot read {}: {}", describe(name), error.reason());
    }
  }

  std::string describe(const std::string& name) const override { return fmt::format("{}:{}", path_, name); }

 private:
  void open_stack(const HighFive::File& file) {
    if (!is_dataset(file, "ids") ||
        file.getDataSet("ids").getDataType().getClass() != HighFive::DataTypeClass::String) {
      throw InputError("{} has 'maps' but no 'ids': strings, the image id of each map in turn", path_);
    }
    const auto maps = file.getDataSet("maps");
    const auto ids = file.getDataSet("ids");
    const auto shape = maps.getDimensions();
    if (shape.empty() || ids.getDimensions() != std::vector{shape[0]}) {
      throw InputError("{} has {} ids for maps of shape ({})", path_, ids.getElementCount(), fmt::join(shape, ", "));
    }
    if (shape[0] > most_stacked_maps || ids.getDataType().getSize() > longest_stacked_id) {
      throw InputError("{} is past the limit of {} ids of {} bytes", path_, most_stacked_maps, longest_stacked_id);
    }
    std::size_t row = 0;
    for (auto& id : ids.read<std::vector<std::string>>()) {
      id.erase(id.find_last_not_of(std::string_view(" \0", 2)) + 1);  // The padding of fixed-length strings.
      // An empty id is a row that was never written.
      if (!id.empty() && !rows_.emplace(id, row).second) throw InputError("{} has the id {} twice", path_, id);
      ++row;
    }
    stack_ = maps;
  }

  Slab slab_of(const HighFive::File& file, const std::string& name) const {
    const auto dataset = stack_ ? *stack_ : file.getDataSet(name);
    const auto shape = dataset.getDimensions();
    Slab slab{dataset, std::vector<std::size_t>(shape.size()), shape};
    if (stack_) {
      slab.start[0] = rows_.at(name);
      slab.shape[0] = 1;
    }
    return slab;
  }

  fs::path path_;
  Hdf5File file_;
  bool is_complete_;  ///< Its writer says so. A MapWriter publishes its file only once every map is in it.
  std::optional<HighFive::DataSet> stack_;
  std::unordered_map<std::string, std::size_t> rows_;
};

}  // namespace

std::unique_ptr<MapStore> open_hdf5_maps(const fs::path& file) {
  if (!Hdf5File::is_hdf5(file)) throw InputError("--scoremap_root {} is neither a folder nor an HDF5 file", file);
  return std::make_unique<Hdf5Maps>(file);
}

std::int64_t create_map_stack(const fs::path& path, const fs::path& shown_as, const MapSet& set) {
  std::vector<std::string> ids;
  std::vector<int> labels;
  std::vector<int> uses;
  for (const auto& map : set.maps) {
    ids.push_back(map.id);
    labels.push_back(map.label);
    uses.push_back(static_cast<int>(map.use));
  }
  Hdf5File file(path, Hdf5File::Mode::create, shown_as);
  file.use([&](HighFive::File& open) {
    open.createAttribute("format_version", formats::map_stack.version);
    open.createAttribute(saved_provenance, format_provenance(set.provenance));
    open.createDataSet("ids", ids);
    open.createDataSet(saved_labels, labels);
    open.createDataSet(saved_uses, uses);
  });
  const auto first_byte = file.reserve("maps", {ids.size(), map_side, map_side}, Hdf5File::Type::float64);
  file.flush();
  return static_cast<std::int64_t>(first_byte);
}

bool is_saved_map_stack(const fs::path& path) {
  if (!Hdf5File::is_hdf5(path)) return false;
  return Hdf5File(path, Hdf5File::Mode::read).use([](const HighFive::File& file) {
    if (!file.hasAttribute("format_version") || !is_dataset(file, "maps") || !is_dataset(file, "ids")) return false;
    // Users may give their own files that attribute too, but would not reserve the space unfilled.
    const auto creation = file.getDataSet("maps").getCreatePropertyList();
    auto allocation = H5D_ALLOC_TIME_DEFAULT;
    auto filling = H5D_FILL_TIME_IFSET;
    H5Pget_alloc_time(creation.getId(), &allocation);
    H5Pget_fill_time(creation.getId(), &filling);
    return allocation == H5D_ALLOC_TIME_EARLY && filling == H5D_FILL_TIME_NEVER;
  });
}

}  // namespace wsol
