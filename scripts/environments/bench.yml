# PyEPO, OR-Tools and cvxpylayers come on top, from PyPI: see benchmarks/requirements.txt.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pytorch=2.10=cpu*
  - matplotlib-base=3.10
  - scikit-learn=1.9
  - lightgbm=4.7=cpu*
  - highspy=1.15
  - pandas=3.0
