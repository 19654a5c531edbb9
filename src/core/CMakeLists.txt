find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

add_custom_target(wsol_commit BYPRODUCTS commit.h COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
                  -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.h -P ${PROJECT_SOURCE_DIR}/cmake/WriteCommit.cmake
                  COMMENT "Reading the commit")

wsol_add_library(core
  SOURCES cache.cpp checksum.cpp delimited.cpp error.cpp files.cpp flag.cpp flags.cpp folder_lock.cpp
          json_limits.cpp limits.cpp log.cpp out_of_memory.cpp parallel.cpp progress.cpp random.cpp
          raw_file.cpp settings.cpp text.cpp version.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE Boost::program_options PkgConfig::xxhash)
add_dependencies(wsol-core wsol_commit)
# Apart, so that a program which takes no flags from us loads no Boost.
set_source_files_properties(flags.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

string(REGEX MATCH "^[^,\n]*" mpi_version "${MPI_CXX_LIBRARY_VERSION_STRING}")
set(cuda_version none)
if(TARGET torch_cuda)
  set(cuda_version ${CUDAToolkit_VERSION})
endif()
set_source_files_properties(version.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS
  WSOL_VERSION="${PROJECT_VERSION}" WSOL_TORCH_VERSION="${Torch_VERSION}" WSOL_OPENCV_VERSION="${OpenCV_VERSION}"
  WSOL_HDF5_VERSION="${HDF5_VERSION}" WSOL_MPI_VERSION="${mpi_version}" WSOL_CUDA_VERSION="${cuda_version}")
