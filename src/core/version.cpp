#include "wsol/core/version.hpp"

#include <fmt/format.h>

#include "commit.h"

namespace wsol {
namespace {

std::map<std::string, std::string>& known_versions() {
  static std::map<std::string, std::string> known{{"wsol_dist", WSOL_VERSION},      {"commit", WSOL_COMMIT},
                                                  {"libtorch", WSOL_TORCH_VERSION}, {"opencv", WSOL_OPENCV_VERSION},
                                                  {"hdf5", WSOL_HDF5_VERSION},      {"mpi", WSOL_MPI_VERSION},
                                                  {"cuda", WSOL_CUDA_VERSION}};
  return known;
}

}  // namespace

std::map<std::string, std::string> versions() { return known_versions(); }

void add_to_versions(const std::string& name, const std::string& value) { known_versions()[name] = value; }

std::string format_versions() {
  auto all = versions();
  auto text = fmt::format("wsol_dist {}", all.extract("wsol_dist").mapped());
  for (const auto& [name, version] : all) text += fmt::format("\n  {:<9} {}", name, version);
  return text;
}

}  // namespace wsol
