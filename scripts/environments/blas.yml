# CBC links a BLAS, which beside LibTorch is MKL. The worker's image holds this small one instead.
channels:
  - conda-forge
dependencies:
  - libblas=3.11=*netlib
  - liblapack=3.11=*netlib
