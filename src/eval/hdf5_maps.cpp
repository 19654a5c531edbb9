#include <unordered_map>

#include "hdf5.hpp"
#include "map_store.hpp"

namespace wsol {
namespace {

constexpr int format_version = 1;

/// Either a dataset named after each image, or a stack `maps` with the images' `ids` in the same order.
class Hdf5Maps : public MapStore {
 public:
  explicit Hdf5Maps(const fs::path& path) : path_(path), file_(hdf5::open(path, HighFive::File::ReadOnly)) {
    hdf5::refuse_newer_version(file_, format_version);
    if (!is_dataset("maps")) return;
    if (!is_dataset("ids") || file_.getDataSet("ids").getDataType().getClass() != HighFive::DataTypeClass::String) {
      throw InputError("{} has 'maps' but no 'ids': strings, the image id of each map in turn", path);
    }
    stack_ = file_.getDataSet("maps");
    const auto ids = file_.getDataSet("ids");
    const auto shape = stack_->getDimensions();
    if (shape.empty() || ids.getDimensions() != std::vector{shape[0]}) {
      throw InputError("{} has {} ids for maps of shape ({})", path, ids.getElementCount(), fmt::join(shape, ", "));
    }
    for (auto& id : ids.read<std::vector<std::string>>()) {
      id.erase(id.find_last_not_of(std::string_view(" \0", 2)) + 1);  // The padding of fixed-length strings.
      if (!rows_.emplace(id, rows_.size()).second) throw InputError("{} has the id {} twice", path, id);
    }
  }

  std::vector<std::string> names_for(std::string_view id) const override {
    return {std::string(id), without_extension(id)};
  }

  std::string layout() const override {
    return stack_ ? "in 'ids'" : "among the datasets; a stack of maps must be named 'maps', beside its 'ids'";
  }

  bool has(const std::string& name) const override {
    return stack_ ? rows_.contains(name) : hdf5::reading(path_, [&] { return is_dataset(name); });
  }

  void read(const std::string& name, RawMap& map) const override {
    hdf5::reading(describe(name), [&] {
      const auto dataset = stack_ ? *stack_ : file_.getDataSet(name);
      auto shape = dataset.getDimensions();
      std::vector<std::size_t> start(shape.size());
      if (stack_) {
        start[0] = rows_.at(name);
        shape[0] = 1;
      }
      map.set_shape(shape, describe(name));
      if (H5Pall_filters_avail(dataset.getCreatePropertyList().getId()) <= 0) {
        throw InputError("{} is compressed by a plug-in, such as lzf; save it with gzip or uncompressed", path_);
      }
      map.values.resize(map.pixels());
      dataset.select(start, shape).read_raw(map.values.data());
    });
  }

  std::string describe(const std::string& name) const override { return fmt::format("{}:{}", path_, name); }

 private:
  bool is_dataset(const std::string& name) const {
    return file_.exist(name) && file_.getObjectType(name) == HighFive::ObjectType::Dataset;
  }

  fs::path path_;
  HighFive::File file_;
  std::optional<HighFive::DataSet> stack_;
  std::unordered_map<std::string, std::size_t> rows_;
};

/// Reserves the dataset's place in the file at once, and leaves it unwritten.
struct ReservedSpace {
  void apply(hid_t list) const {
    H5Pset_alloc_time(list, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(list, H5D_FILL_TIME_NEVER);
  }
};

}  // namespace

std::unique_ptr<MapStore> open_hdf5_maps(const fs::path& file) {
  return hdf5::reading(file, [&] {
    if (H5Fis_accessible(file.c_str(), hdf5::access_settings().getId()) == 0) {
      throw InputError("--scoremap_root {} is neither a folder nor an HDF5 file", file);
    }
    return std::make_unique<Hdf5Maps>(file);
  });
}

std::int64_t create_hdf5_maps(const fs::path& path, const Split& split) {
  std::vector<std::string> ids;
  ids.reserve(split.size());
  for (std::int64_t image = 0; image < split.size(); ++image) ids.emplace_back(split.id(image));
  return hdf5::writing(path, [&] {
    auto file = hdf5::open(path, HighFive::File::Truncate);
    file.createAttribute("format_version", format_version);
    file.createDataSet("ids", ids);
    HighFive::DataSetCreateProps creation;
    creation.add(ReservedSpace());
    const auto maps =
        file.createDataSet<double>("maps", HighFive::DataSpace({ids.size(), map_side, map_side}), creation);
    file.flush();
    return static_cast<std::int64_t>(maps.getOffset());
  });
}

}  // namespace wsol
