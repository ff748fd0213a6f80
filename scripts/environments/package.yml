# What builds the Python client's wheel for the conda package.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - hatchling=1.32
  - grpcio-tools=1.78
