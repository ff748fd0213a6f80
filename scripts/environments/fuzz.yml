# Clang with libFuzzer, for `./run fuzz`. The model readers need no library but Abseil.
channels:
  - conda-forge
dependencies:
  - clangxx=22
  - compiler-rt=22
  - libabseil=20260107.1
