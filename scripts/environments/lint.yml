# Apart from environment.yml, beside which clang-tools resolves to version 10.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - clang-tools=22
  # The built-in headers that clang-tidy needs.
  - clang-22=22
  - buf=1.66
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
