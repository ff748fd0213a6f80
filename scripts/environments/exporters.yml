# The modelling tools whose exports the tests read come on top, from PyPI: see
# tests/end_to_end/exporters/newest.txt. Their libraries would clash with the test environment's.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
