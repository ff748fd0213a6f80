# What the end-to-end tests need beside the build.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytest=9.1
  - pytest-xdist=3.8
  - grpcurl=1.9.3
  # To build, install and type-check the Python client with no network.
  - pip
  - hatchling=1.32
  - grpcio-tools=1.78
  - mypy=1.20
  - types-protobuf
  # What its users have. PyTorch shares its libraries with the build's LibTorch.
  - cloudpickle=3.1
  - pandas=3.0
  - pyarrow-core=24
  - libparquet=24
  - scipy=1.18
  - pytorch=2.10=cpu*
  - scikit-learn=1.9
  - nbclient=0.11
  - ipykernel=7.4
  - pulp=3.3
  - pyomo=6.10
