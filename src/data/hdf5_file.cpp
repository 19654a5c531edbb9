#include "hdf5_file.hpp"

#include <highfive/highfive.hpp>
#include <stdexcept>

namespace wsol {
namespace {

namespace h5 = HighFive;

/// Lets a call of the C library stand where HighFive expects a property.
template <typename Function>
struct Property {
  Function function;
  void apply(hid_t list) const {
    if (function(list) < 0) throw std::runtime_error("HDF5 refused a property");
  }
};

const Property no_times{[](hid_t list) { return H5Pset_obj_track_times(list, false); }};

h5::DataType data_type(Hdf5File::Type type) {
  if (type == Hdf5File::Type::uint8) return h5::AtomicType<std::uint8_t>();
  if (type == Hdf5File::Type::int32) return h5::AtomicType<std::int32_t>();
  if (type == Hdf5File::Type::int64) return h5::AtomicType<std::int64_t>();
  return h5::AtomicType<std::uint64_t>();
}

h5::DataSet create(h5::File& file, const std::string& name, Hdf5File::Type type, const std::vector<size_t>& shape) {
  h5::DataSetCreateProps properties;
  properties.add(no_times);
  properties.add(h5::AllocationTime(H5D_ALLOC_TIME_EARLY));
  properties.add(Property{[](hid_t list) { return H5Pset_fill_time(list, H5D_FILL_TIME_NEVER); }});
  return file.createDataSet(name, h5::DataSpace(shape), data_type(type), properties);
}

}  // namespace

Hdf5File::Hdf5File(const fs::path& path, Mode mode) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // Errors are thrown, and need not be printed too.
  h5::FileAccessProps access;
  // Locking fails on some Lustre and NFS mounts, even for reading.
  access.add(Property{[](hid_t list) { return H5Pset_file_locking(list, false, true); }});
  if (mode == Mode::read) {
    file_ = std::make_unique<h5::File>(path, h5::File::ReadOnly, access);
    return;
  }
  // From the format of 1.8 on, HDF5 checksums its own structures.
  access.add(h5::FileVersionBounds(H5F_LIBVER_V18, H5F_LIBVER_V18));
  h5::FileCreateProps creation;
  creation.add(no_times);
  file_ = std::make_unique<h5::File>(path, h5::File::Truncate, creation, access);
}

Hdf5File::~Hdf5File() = default;

void Hdf5File::set_attribute(const std::string& name, std::uint64_t value) { file_->createAttribute(name, value); }

std::uint64_t Hdf5File::attribute(const std::string& name) const {
  return file_->getAttribute(name).read<std::uint64_t>();
}

void Hdf5File::write(const std::string& name, Type type, const void* rows, std::size_t count, std::size_t row_bytes) {
  std::vector<std::size_t> shape{count, row_bytes / data_type(type).getSize()};
  if (shape.back() == 1) shape.pop_back();
  auto array = create(*file_, name, type, shape);
  if (count > 0) array.write_raw(static_cast<const char*>(rows), data_type(type));
}

std::size_t Hdf5File::row_count(const std::string& name, Type type, std::size_t row_bytes) const {
  const auto bytes = file_->getDataSet(name).getElementCount() * data_type(type).getSize();
  if (bytes % row_bytes != 0 || bytes > file_->getFileSize()) throw std::runtime_error(name + " has the wrong shape");
  return bytes / row_bytes;
}

void Hdf5File::read_into(const std::string& name, Type type, void* rows) const {
  if (rows != nullptr) file_->getDataSet(name).read_raw(static_cast<char*>(rows), data_type(type));
}

std::uint64_t Hdf5File::reserve(const std::string& name, const std::vector<std::size_t>& shape) {
  const auto array = create(*file_, name, Type::uint8, shape);
  return array.getElementCount() == 0 ? 0 : array.getOffset();
}

void Hdf5File::flush() { file_->flush(); }

}  // namespace wsol
