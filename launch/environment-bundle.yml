# What launch/bundle.sh needs beside the CPU environment. OpenCV links BLAS for functions that are never called here, so
# a bundle carries the small reference BLAS in place of MKL.
name: wsol-bundle
channels:
  - conda-forge
dependencies:
  - libblas=3.11=*netlib
  - libcblas=3.11=*netlib
  - liblapack=3.11=*netlib
  - patchelf=0.19
  - xz=5.8
