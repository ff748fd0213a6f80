# What the end-to-end tests need beside the build.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytest=9.1
  - grpcurl=1.9.3
