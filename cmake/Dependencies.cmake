# Libraries that several modules use. A library that only one module needs is found in that module's CMakeLists.txt.
# A later package sets this and the answer is cached, so without it the second configuration would recompile everything.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
set(MPI_DETERMINE_LIBRARY_VERSION ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenCV 4 REQUIRED COMPONENTS core imgproc imgcodecs)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(HighFive 3 REQUIRED)
# No kernel is compiled here, so any architecture will do. Without one, a CUDA LibTorch looks for a GPU to ask.
set(TORCH_CUDA_ARCH_LIST 8.0)
# HDF5 passes on feature macros that g++ sets anyway, and repeating them would rule out the precompiled headers.
foreach(target hdf5-shared hdf5::hdf5 HDF5::HDF5)
  if(TARGET ${target})
    get_property(definitions TARGET ${target} PROPERTY INTERFACE_COMPILE_DEFINITIONS)
    list(FILTER definitions EXCLUDE REGEX "^_")
    set_property(TARGET ${target} PROPERTY INTERFACE_COMPILE_DEFINITIONS ${definitions})
  endif()
endforeach()
find_package(Torch 2.9 REQUIRED)
