# What replaces environment.yml's libtorch line in the CUDA build. It brings NCCL and cuDNN. Building needs no driver.
# CUDA 12, because the pinned Open MPI's packages allow no later one.
name: wsol-cuda
channels:
  - conda-forge
dependencies:
  - libtorch=2.10.0=cuda129_mkl*
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - cuda-libraries-dev
