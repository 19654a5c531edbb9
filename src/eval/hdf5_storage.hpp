#pragma once

#include <highfive/highfive.hpp>
#include <memory>
#include <vector>

#include "wsol/core/files.hpp"

namespace wsol {

/// Tells which parts of a dataset were never written, which HDF5 itself reads as the fill value without a word. It
/// knows that from chunks that have no storage, from holes in the file under a contiguous dataset, and from a virtual
/// dataset's sources. Use and destroy it inside Hdf5File::use.
class Hdf5Storage {
 public:
  /// A box of elements, both ends included.
  struct Block {
    std::vector<hsize_t> first;
    std::vector<hsize_t> last;
  };

  /// `depth` counts the virtual datasets that led here.
  explicit Hdf5Storage(HighFive::DataSet dataset, int depth = 0);

  /// False only if some of the block is known to be unwritten.
  bool is_written(const Block& block);
  double fill_value() const;

 private:
  /// A part of a virtual dataset.
  struct Mapping {
    Block bounds;
    bool was_opened = false;
    std::unique_ptr<Hdf5Storage> source;  ///< Null if it cannot be opened.
  };

  bool has_chunks(const Block& block) const;
  bool has_bytes(const Block& block) const;
  bool has_sources(const Block& block);
  void list_mappings();
  std::unique_ptr<Hdf5Storage> open_source(std::size_t mapping) const;
  bool is_written_in_source(std::size_t mapping, const HighFive::DataSpace& wanted);

  HighFive::DataSet dataset_;
  HighFive::DataSetCreateProps creation_;
  fs::path file_;
  int depth_;
  std::vector<Mapping> mappings_;
  bool has_unlimited_mapping_ = false;
};

}  // namespace wsol
