# What the CUDA preset adds to environment.yml, or replaces in it. LibTorch's CMake files ask for
# nvcc, though Solvent has no kernels of its own.
channels:
  - conda-forge
dependencies:
  - libtorch=2.10=cuda130*
  - cuda-version=13
  - cuda-nvcc
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
