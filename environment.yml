# Compiler and libraries of the CPU build. launch/setup.sh creates this environment, and derives the CUDA one from it
# by replacing the libtorch line with the packages of launch/environment-cuda.yml.
name: wsol
channels:
  - conda-forge
dependencies:
  - libtorch=2.10.0=cpu_mkl*
  - libopencv=4.13.0=headless*
  - openmpi=5.0.11
  - hdf5=2.2.0=nompi*
  - highfive=3.3.0
  - libboost-devel=1.91.0
  - nlohmann_json=3.12.0
  - fmt=12.1.0
  - yaml-cpp=0.8.0
  - libutf8proc=2.11.3
  - xxhash=0.8.3
  - libarchive=3.8.9
  - libcurl=8.23.0
  - openssl=3.6
  - libjpeg-turbo=3.2.0
  - libpng=1.6
  - zlib=1.3
  - libhwy=1.4.0
  - pugixml=1.15
  - cairo=1.18
  - gtest=1.17.0
  - gmock=1.17.0
  - gcc=14.3
  - gxx=14.3
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - pkg-config=0.29.2
