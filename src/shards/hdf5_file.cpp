#include "wsol/shards/hdf5_file.hpp"

#include <hdf5.h>

#include <highfive/highfive.hpp>
#include <mutex>

namespace wsol {
namespace {

namespace h5 = HighFive;

/// Lets a call of the C library stand where HighFive expects a property.
template <typename Function>
struct Property {
  Function function;
  void apply(hid_t list) const {
    if (function(list) < 0) throw h5::PropertyException("HDF5 refused a property");
  }
};

const Property no_times{[](hid_t list) { return H5Pset_obj_track_times(list, false); }};

h5::DataType data_type(Hdf5File::Type type) {
  if (type == Hdf5File::Type::uint8) return h5::AtomicType<std::uint8_t>();
  if (type == Hdf5File::Type::int32) return h5::AtomicType<std::int32_t>();
  if (type == Hdf5File::Type::int64) return h5::AtomicType<std::int64_t>();
  if (type == Hdf5File::Type::float64) return h5::AtomicType<double>();
  return h5::AtomicType<std::uint64_t>();
}

h5::DataSet create(h5::File& file, const std::string& name, Hdf5File::Type type, const std::vector<size_t>& shape) {
  h5::DataSetCreateProps properties;
  properties.add(no_times);
  properties.add(h5::AllocationTime(H5D_ALLOC_TIME_EARLY));
  properties.add(Property{[](hid_t list) { return H5Pset_fill_time(list, H5D_FILL_TIME_NEVER); }});
  return file.createDataSet(name, h5::DataSpace(shape), data_type(type), properties);
}

h5::FileAccessProps access_settings() {
  constexpr hsize_t page_bytes = 4096;
  constexpr std::size_t cache_slots = 100'003;
  constexpr std::size_t cache_bytes = std::size_t{256} << 20U;
  h5::FileAccessProps access;
  // Locking fails on some Lustre and NFS mounts, even for reading.
  access.add(Property{[](hid_t list) { return H5Pset_file_locking(list, false, true); }});
  // Large arrays start on a page, since several nodes may fill one.
  access.add(Property{[](hid_t list) { return H5Pset_alignment(list, page_bytes, page_bytes); }});
  // A compressed stack's chunks span many maps, and would otherwise be unpacked again for each.
  access.add(Property{[](hid_t list) { return H5Pset_cache(list, 0, cache_slots, cache_bytes, 1); }});
  return access;
}

std::recursive_mutex library_mutex;

// A file that could not be written, as on a full disk, cannot be closed either. HDF5 would try again at exit, and
// crash. This has to precede its first use.
[[maybe_unused]] const herr_t no_closing_at_exit = H5dont_atexit();

}  // namespace

void Hdf5File::guarded(const std::function<void()>& work) const {
  const std::scoped_lock lock(library_mutex);
  const h5::SilenceHDF5 silence;
  try {
    work();
  } catch (const h5::Exception& error) {
    if (mode_ == Mode::read) throw UnreadableHdf5(name_, error.what());
    throw Error("cannot write {}: {}", name_, error.what());
  }
}

Hdf5File::Hdf5File(const fs::path& path, Mode mode, const fs::path& shown_as)
    : name_(shown_as.empty() ? path : shown_as), mode_(mode) {
  guarded([&] {
    auto access = access_settings();
    if (mode == Mode::read) {
      file_ = std::make_unique<h5::File>(path, h5::File::ReadOnly, access);
      return;
    }
    // From the format of 1.8 on, HDF5 checksums its own structures.
    access.add(h5::FileVersionBounds(H5F_LIBVER_V18, H5F_LIBVER_V18));
    // A buffered write would fail only when its array is closed, which leaves HDF5 with a dangling pointer.
    access.add(Property{[](hid_t list) { return H5Pset_sieve_buf_size(list, 0); }});
    h5::FileCreateProps creation;
    creation.add(no_times);
    auto name = path.string();
    if (mode == Mode::in_memory) {
      access.add(Property{[](hid_t list) { return H5Pset_fapl_core(list, std::size_t{1} << 20U, false); }});
      name = fmt::format("in memory {}", fmt::ptr(this));  // HDF5 takes files of one name for one file.
    }
    file_ = std::make_unique<h5::File>(name, h5::File::Truncate, creation, access);
  });
}

Hdf5File::~Hdf5File() {
  const std::scoped_lock lock(library_mutex);
  const h5::SilenceHDF5 silence;
  h5::register_logging_callback([](const auto&...) {});  // Closing fails only after a failure that was reported.
  file_.reset();
}

bool Hdf5File::is_hdf5(const fs::path& path) {
  const std::scoped_lock lock(library_mutex);
  const h5::SilenceHDF5 silence;
  return H5Fis_accessible(path.c_str(), access_settings().getId()) != 0;
}

int Hdf5File::format_version(int newest) const {
  constexpr const char* name = "format_version";
  const int version =
      use([&](h5::File& file) { return file.hasAttribute(name) ? file.getAttribute(name).read<int>() : 1; });
  if (version > newest) {
    throw InputError("{} has format version {}, and this wsol_dist reads up to {}; upgrade it", name_, version, newest);
  }
  return version;
}

bool Hdf5File::has(const std::string& name) const {
  return use([&](h5::File& file) { return file.hasAttribute(name) || file.exist(name); });
}

void Hdf5File::set_attribute(const std::string& name, std::uint64_t value) {
  guarded([&] { file_->createAttribute(name, value); });
}

std::uint64_t Hdf5File::attribute(const std::string& name) const {
  return use([&](h5::File& file) { return file.getAttribute(name).read<std::uint64_t>(); });
}

void Hdf5File::write(const std::string& name, Type type, const void* rows, std::size_t count, std::size_t row_bytes) {
  guarded([&] {
    std::vector<std::size_t> shape{count, row_bytes / data_type(type).getSize()};
    if (shape.back() == 1) shape.pop_back();
    auto array = create(*file_, name, type, shape);
    if (count > 0) array.write_raw(static_cast<const char*>(rows), data_type(type));
  });
}

std::size_t Hdf5File::row_count(const std::string& name, Type type, std::size_t row_bytes) const {
  return use([&](h5::File& file) {
    const auto bytes = file.getDataSet(name).getElementCount() * data_type(type).getSize();
    if (bytes % row_bytes != 0 || bytes > file.getFileSize()) throw h5::DataSetException(name + " has the wrong shape");
    return bytes / row_bytes;
  });
}

void Hdf5File::read_into(const std::string& name, Type type, void* rows) const {
  if (rows != nullptr) guarded([&] { file_->getDataSet(name).read_raw(static_cast<char*>(rows), data_type(type)); });
}

std::uint64_t Hdf5File::reserve(const std::string& name, const std::vector<std::size_t>& shape, Type type) {
  return use([&](h5::File& file) -> std::uint64_t {
    const auto array = create(file, name, type, shape);
    return array.getElementCount() == 0 ? 0 : array.getOffset();
  });
}

void Hdf5File::flush() {
  guarded([&] { file_->flush(); });
}

std::string Hdf5File::bytes() const {
  return use([](h5::File& file) {
    file.flush();
    std::string image(std::max<ssize_t>(H5Fget_file_image(file.getId(), nullptr, 0), 0), '\0');
    if (H5Fget_file_image(file.getId(), image.data(), image.size()) <= 0) {
      throw h5::FileException("HDF5 gave no image of the file");
    }
    return image;
  });
}

}  // namespace wsol
