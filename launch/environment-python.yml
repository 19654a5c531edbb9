# Python libraries for the checkpoint converter, its tests, and the benchmarks' comparisons with the reference.
name: wsol-python
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - torchvision=0.25
  - py-opencv=4.13.0=headless*
  - safetensors
  - h5py
  - pillow
  - munch
  - pytest
  - tensorboard
  - timm
