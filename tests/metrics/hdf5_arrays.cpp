#include "hdf5_arrays.hpp"

#include <highfive/highfive.hpp>

namespace wsol::test {

std::vector<double> read_array(const std::filesystem::path& file, const std::string& name) {
  const auto dataset = HighFive::File(file).getDataSet(name);
  std::vector<double> values(dataset.getElementCount());
  dataset.read_raw(values.data());
  return values;
}

void write_array(const std::filesystem::path& file, const std::string& name, const std::vector<std::size_t>& shape,
                 const std::vector<double>& values) {
  HighFive::File(file, HighFive::File::OpenOrCreate)
      .createDataSet<double>(name, HighFive::DataSpace(shape))
      .write_raw(values.data());
}

void write_strings(const std::filesystem::path& file, const std::string& name, const std::vector<std::string>& values) {
  HighFive::File(file, HighFive::File::OpenOrCreate).createDataSet(name, values);
}

}  // namespace wsol::test
