#include "hdf5_storage.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

using Block = Hdf5Storage::Block;

constexpr int deepest_virtual_dataset = 16;

/// Closes a dataspace that HDF5's C interface returned.
struct OwnedSpace : HighFive::DataSpace {
  explicit OwnedSpace(hid_t id) : DataSpace(DataSpace::fromId(id)) {}
};

HighFive::DataSpace selection_of(const HighFive::DataSet& dataset, const Block& block) {
  auto space = dataset.getSpace();
  auto count = block.last;
  for (std::size_t axis = 0; axis < count.size(); ++axis) count[axis] += 1 - block.first[axis];
  H5Sselect_hyperslab(space.getId(), H5S_SELECT_SET, block.first.data(), nullptr, count.data(), nullptr);
  return space;
}

Block bounds_of(const HighFive::DataSpace& selection) {
  const std::vector<hsize_t> origin(selection.getNumberDimensions());
  Block bounds{origin, origin};
  H5Sget_select_bounds(selection.getId(), bounds.first.data(), bounds.last.data());
  return bounds;
}

bool overlap(const Block& a, const Block& b) {
  for (std::size_t axis = 0; axis < a.first.size(); ++axis) {
    if (a.last[axis] < b.first[axis] || b.last[axis] < a.first[axis]) return false;
  }
  return true;
}

std::string name_from(ssize_t (*query)(hid_t, std::size_t, char*, std::size_t), hid_t list, std::size_t mapping) {
  std::string name(std::max<ssize_t>(query(list, mapping, nullptr, 0), 0), '\0');
  query(list, mapping, name.data(), name.size() + 1);
  return name;
}

/// Whether the file system knows that no byte from `begin` to `end` was ever written.
bool is_hole(const fs::path& file, off_t begin, off_t end) {
  // Whole pages, since the first and the last may hold a neighbour's bytes.
  constexpr off_t page = 4096;
  begin = (begin + page - 1) / page * page;
  end = end / page * page;
  if (begin >= end) return false;
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const off_t data = ::lseek(descriptor, begin, SEEK_DATA);
  const bool has_no_more_data = data < 0 && errno == ENXIO;
  ::close(descriptor);
  return has_no_more_data || data >= end;
}

/// Where HDF5 looks for a virtual dataset's source, in its order.
std::vector<fs::path> places_of_source(const fs::path& name, const fs::path& virtual_file) {
  if (name == ".") return {virtual_file};
  std::vector<fs::path> places;
  if (name.is_absolute()) places.push_back(name);
  const auto relative = name.is_absolute() ? name.filename() : name;
  const char* prefixes = std::getenv("HDF5_VDS_PREFIX");
  for (auto prefix : split_words(prefixes == nullptr ? "" : prefixes, ":")) {
    constexpr std::string_view origin = "${ORIGIN}";
    if (prefix.starts_with(origin)) prefix.replace(0, origin.size(), fs::absolute(virtual_file).parent_path());
    places.push_back(prefix / relative);
  }
  places.push_back(virtual_file.parent_path() / relative);
  places.push_back(relative);
  places.push_back(fs::weakly_canonical(virtual_file).parent_path() / relative);
  return places;
}

}  // namespace

Hdf5Storage::Hdf5Storage(HighFive::DataSet dataset, int depth)
    : dataset_(std::move(dataset)),
      creation_(dataset_.getCreatePropertyList()),
      file_(dataset_.getFile().getName()),
      depth_(depth) {
  if (depth > deepest_virtual_dataset) {
    throw InputError("{} nests virtual datasets more than {} deep, or in a circle", file_, deepest_virtual_dataset);
  }
  if (H5Pget_layout(creation_.getId()) == H5D_VIRTUAL) list_mappings();
}

double Hdf5Storage::fill_value() const {
  double value = 0;
  H5Pget_fill_value(creation_.getId(), H5T_NATIVE_DOUBLE, &value);
  return value;
}

bool Hdf5Storage::is_written(const Block& block) {
  switch (H5Pget_layout(creation_.getId())) {
    case H5D_CHUNKED:
      return has_chunks(block);
    case H5D_CONTIGUOUS:
      return has_bytes(block);
    case H5D_VIRTUAL:
      return has_sources(block);
    default:
      return true;
  }
}

bool Hdf5Storage::has_chunks(const Block& block) const {
  const int axes = static_cast<int>(block.first.size());
  std::vector<hsize_t> chunk(axes);
  H5Pget_chunk(creation_.getId(), axes, chunk.data());
  auto first_corner = block.first;
  for (int axis = 0; axis < axes; ++axis) first_corner[axis] -= first_corner[axis] % chunk[axis];
  auto corner = first_corner;
  while (true) {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset_.getId(), corner.data(), &bytes) < 0 || bytes == 0) return false;
    // On to the next chunk, as an odometer turns.
    int axis = axes - 1;
    for (; axis >= 0 && corner[axis] + chunk[axis] > block.last[axis]; --axis) corner[axis] = first_corner[axis];
    if (axis < 0) return true;
    corner[axis] += chunk[axis];
  }
}

bool Hdf5Storage::has_bytes(const Block& block) const {
  if (H5Pget_external_count(creation_.getId()) > 0) return true;
  if (H5Dget_storage_size(dataset_.getId()) == 0) return false;
  const auto start = H5Dget_offset(dataset_.getId());
  const auto shape = dataset_.getDimensions();
  const auto element_bytes = dataset_.getDataType().getSize();
  const auto byte_of = [&](const std::vector<hsize_t>& element) {
    hsize_t index = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) index = (index * shape[axis]) + element[axis];
    return static_cast<off_t>(start + (index * element_bytes));
  };
  return !is_hole(file_, byte_of(block.first), byte_of(block.last));
}

void Hdf5Storage::list_mappings() {
  std::size_t count = 0;
  H5Pget_virtual_count(creation_.getId(), &count);
  for (std::size_t mapping = 0; mapping < count; ++mapping) {
    const OwnedSpace part(H5Pget_virtual_vspace(creation_.getId(), mapping));
    // An unlimited selection has no number of points.
    if (H5Sget_select_npoints(part.getId()) < 0) has_unlimited_mapping_ = true;
    mappings_.push_back({bounds_of(part)});
  }
}

std::unique_ptr<Hdf5Storage> Hdf5Storage::open_source(std::size_t mapping) const {
  const auto file = name_from(H5Pget_virtual_filename, creation_.getId(), mapping);
  const auto name = name_from(H5Pget_virtual_dsetname, creation_.getId(), mapping);
  for (const auto& place : places_of_source(file, file_)) {
    if (!fs::is_regular_file(place)) continue;
    try {
      const HighFive::File source(place, HighFive::File::ReadOnly, dataset_.getFile().getAccessPropertyList());
      return std::make_unique<Hdf5Storage>(source.getDataSet(name), depth_ + 1);
    } catch (const HighFive::Exception&) {
      return nullptr;
    }
  }
  return nullptr;
}

bool Hdf5Storage::is_written_in_source(std::size_t mapping, const HighFive::DataSpace& wanted) {
  auto& [bounds, was_opened, source] = mappings_[mapping];
  if (!was_opened) source = open_source(mapping);
  was_opened = true;
  if (!source) return false;
  const OwnedSpace part(H5Pget_virtual_vspace(creation_.getId(), mapping));
  const auto whole_source = source->dataset_.getSpace();
  HighFive::DataSpace taken = OwnedSpace(H5Pget_virtual_srcspace(creation_.getId(), mapping));
  if (H5Sget_select_type(taken.getId()) == H5S_SEL_ALL) taken = whole_source;
  // A source that grows as it is written may have stopped short.
  if (H5Sget_select_npoints(taken.getId()) != H5Sget_select_npoints(part.getId())) return false;
  const auto needed =
      bounds_of(OwnedSpace(H5Sselect_project_intersection(part.getId(), taken.getId(), wanted.getId())));
  const auto shape = whole_source.getDimensions();
  return std::ranges::equal(needed.last, shape, std::less()) && source->is_written(needed);
}

bool Hdf5Storage::has_sources(const Block& block) {
  if (has_unlimited_mapping_) return true;
  const auto wanted = selection_of(dataset_, block);
  const auto uncovered = selection_of(dataset_, block);
  for (std::size_t mapping = 0; mapping < mappings_.size(); ++mapping) {
    if (!overlap(mappings_[mapping].bounds, block)) continue;
    const OwnedSpace part(H5Pget_virtual_vspace(creation_.getId(), mapping));
    if (H5Sselect_intersect_block(part.getId(), block.first.data(), block.last.data()) <= 0) continue;
    if (!is_written_in_source(mapping, wanted)) return false;
    if (H5Sget_select_type(part.getId()) == H5S_SEL_ALL) return true;
    H5Smodify_select(uncovered.getId(), H5S_SELECT_NOTB, part.getId());
    if (H5Sget_select_npoints(uncovered.getId()) == 0) return true;
  }
  return false;
}

}  // namespace wsol
