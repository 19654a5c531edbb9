# find_package(wsol) gives wsol::eval, and what it is made of: wsol::maps, wsol::shards, wsol::fetch, wsol::images,
# wsol::lists, wsol::dist, wsol::metrics, wsol::records and wsol::core.
# They are static libraries, so all that they link is found here. None needs LibTorch.
include(CMakeFindDependencyMacro)
enable_language(C) # HDF5 is found through its C compiler wrapper.

find_dependency(Threads)
find_dependency(fmt)
find_dependency(nlohmann_json)
find_dependency(Boost CONFIG COMPONENTS program_options)
find_dependency(MPI COMPONENTS CXX)
find_dependency(OpenCV 4 COMPONENTS core imgproc imgcodecs)
find_dependency(HDF5 COMPONENTS C)
find_dependency(HighFive 3)
find_dependency(hwy)
find_dependency(CURL)
find_dependency(JPEG)
find_dependency(PNG)
find_dependency(LibArchive)
find_dependency(OpenSSL COMPONENTS Crypto)
find_dependency(PkgConfig)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

include(${CMAKE_CURRENT_LIST_DIR}/wsolTargets.cmake)
