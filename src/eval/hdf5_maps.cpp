#include <cmath>
#include <unordered_map>

#include "hdf5_storage.hpp"
#include "map_store.hpp"
#include "saved_maps_record.hpp"
#include "wsol/shards/hdf5_file.hpp"

namespace wsol {
namespace {

constexpr int maps_file_version = 1;
constexpr std::size_t most_stacked_maps = 20'000'000;
constexpr std::size_t longest_stacked_id = 4096;
/// In files of --save_scoremaps, the label of each map's image when it was saved.
constexpr const char* saved_labels = "saved_for_labels";

bool is_dataset(const HighFive::File& file, const std::string& name) {
  return file.exist(name) && file.getObjectType(name) == HighFive::ObjectType::Dataset;
}

/// Either a dataset named after each image, or a stack `maps` with the images' `ids` in the same order.
class Hdf5Maps : public MapStore {
 public:
  explicit Hdf5Maps(const fs::path& path)
      : path_(path), file_(path, Hdf5File::Mode::read), is_whole_(is_saved_hdf5_maps(path)) {
    file_.format_version(maps_file_version);
    file_.use([&](const HighFive::File& file) {
      if (is_dataset(file, "maps")) open_stack(file);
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

  Presence presence(const std::string& name) const override {
    return file_.use([&](const HighFive::File& file) {
      if (stack_ ? !rows_.contains(name) : !is_dataset(file, name)) return Presence::absent;
      const auto array = array_of(file, name);
      const auto [start, shape] = slab_of(*array, name);
      RawMap().set_shape(shape, describe(name));
      Hdf5Storage::Block block{{start.begin(), start.end()}, {start.begin(), start.end()}};
      for (std::size_t axis = 0; axis < shape.size(); ++axis) block.last[axis] += shape[axis] - 1;
      return is_whole_ || array->storage.is_written(block) ? Presence::present : Presence::unwritten;
    });
  }

  void check_saved_for(const Split& split) const override {
    const auto labels = file_.use([&](const HighFive::File& file) {
      const bool has_labels =
          is_dataset(file, saved_labels) && file.getDataSet(saved_labels).getElementCount() == rows_.size();
      return has_labels ? file.getDataSet(saved_labels).read<std::vector<int>>() : std::vector<int>();
    });
    for (std::int64_t image = 0; !labels.empty() && image < split.size(); ++image) {
      const auto row = rows_.find(std::string(split.id(image)));
      if (row != rows_.end()) check_saved_label(path_, split, image, labels[row->second]);
    }
  }

  void read(const std::string& name, RawMap& map) const override {
    double fill = 0;
    try {
      file_.use([&](const HighFive::File& file) {
        const auto array = array_of(file, name);
        const auto [start, shape] = slab_of(*array, name);
        map.set_shape(shape, describe(name));
        if (H5Pall_filters_avail(array->dataset.getCreatePropertyList().getId()) <= 0) {
          throw InputError("{} is compressed by a plug-in, such as lzf; save it with gzip or uncompressed", path_);
        }
        map.values.resize(map.pixels());
        array->dataset.select(start, shape).read_raw(map.values.data());
        fill = array->storage.fill_value();
      });
    } catch (const UnreadableHdf5& error) {
      throw InputError("cannot read {}: {}", describe(name), error.reason());
    }
    // Storage that a map shares with written ones tells nothing, which leaves only the values to go by.
    const auto is_fill = [&](double value) { return value == fill || (std::isnan(value) && std::isnan(fill)); };
    map.may_be_unwritten = stack_ && !is_whole_ && std::ranges::all_of(map.values, is_fill);
    if (map.may_be_unwritten && fill != 0) {
      throw InputError("{} is missing: it holds only the fill value {}, so it was never written", describe(name), fill);
    }
  }

  std::string describe(const std::string& name) const override { return fmt::format("{}:{}", path_, name); }

 private:
  struct Array {
    explicit Array(const HighFive::DataSet& opened) : dataset(opened), storage(opened) {}

    HighFive::DataSet dataset;
    Hdf5Storage storage;
  };

  struct Slab {
    std::vector<std::size_t> start;
    std::vector<std::size_t> shape;
  };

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
    stack_ = std::make_shared<Array>(maps);
  }

  std::shared_ptr<Array> array_of(const HighFive::File& file, const std::string& name) const {
    return stack_ ? stack_ : std::make_shared<Array>(file.getDataSet(name));
  }

  Slab slab_of(const Array& array, const std::string& name) const {
    const auto shape = array.dataset.getDimensions();
    Slab slab{std::vector<std::size_t>(shape.size()), shape};
    if (stack_) {
      slab.start[0] = rows_.at(name);
      slab.shape[0] = 1;
    }
    return slab;
  }

  fs::path path_;
  Hdf5File file_;
  bool is_whole_;  ///< --save_scoremaps publishes its file only once every map is in it.
  std::shared_ptr<Array> stack_;
  std::unordered_map<std::string, std::size_t> rows_;
};

}  // namespace

std::unique_ptr<MapStore> open_hdf5_maps(const fs::path& file) {
  if (!Hdf5File::is_hdf5(file)) throw InputError("--scoremap_root {} is neither a folder nor an HDF5 file", file);
  return std::make_unique<Hdf5Maps>(file);
}

std::int64_t create_hdf5_maps(const fs::path& path, const fs::path& shown_as, const Split& split) {
  std::vector<std::string> ids;
  std::vector<int> labels;
  for (std::int64_t image = 0; image < split.size(); ++image) {
    ids.emplace_back(split.id(image));
    labels.push_back(split.label(image));
  }
  Hdf5File file(path, Hdf5File::Mode::create, shown_as);
  file.use([&](HighFive::File& open) {
    open.createAttribute("format_version", maps_file_version);
    open.createDataSet("ids", ids);
    open.createDataSet(saved_labels, labels);
  });
  const auto first_byte = file.reserve("maps", {ids.size(), map_side, map_side}, Hdf5File::Type::float64);
  file.flush();
  return static_cast<std::int64_t>(first_byte);
}

bool is_saved_hdf5_maps(const fs::path& path) {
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
