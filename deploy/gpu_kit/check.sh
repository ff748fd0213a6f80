#!/usr/bin/env bash
# Usage: check.sh [LIBTORCH]
#
# Builds Solvent against a LibTorch, then runs the networks' tests and the `devices` benchmark on
# the CPU and, if there is one, the GPU. LIBTORCH is a folder with include/ and lib/; by default it is that of the
# PyTorch which python3 imports.
set -euo pipefail
torch=$(realpath "${1:-$(python3 -c 'import torch; print(torch.__path__[0])')}")
cd "$(dirname "${BASH_SOURCE[0]}")"

cmake -S . -B build -DLIBTORCH="$torch" --log-level=WARNING
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

# A failed test must not cost the benchmark's figures, nor the other way round.
status=0
env --chdir source/tests OMP_NUM_THREADS=1 "$PWD/build/bin/model_tests" --gtest_brief=1 \
  --gtest_output="xml:$PWD/build/tests.xml" || status=1
SOLVENT_BUILD_DIR=$PWD/build PYTHONPATH=$PWD/source python3 -P -m benchmarks.report devices |
  tee build/devices.md || status=1
if ! grep --quiet 'on cuda' build/devices.md; then
  echo "check.sh: no GPU was measured, since none could be used; all ran on the CPU alone" >&2
fi
exit $status
