#!/usr/bin/env bash
# Runs every formatter and linter. With --fix, the formatters rewrite files first.
# Further arguments go to tidy.py, since clang-tidy is by far the slowest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
mapfile -t cpp_files < <(files '*.cc' '*.h')
mapfile -t shell_files < <(files '*.sh' run .ci/run)

if [[ ${1:-} == --fix ]]; then
  shift
  clang-format -i "${cpp_files[@]}"
  buf format --write proto
  ruff format --quiet
  ruff check --quiet --fix-only
fi

clang-format --dry-run --Werror "${cpp_files[@]}"
buf format --diff --exit-code proto
buf lint proto
ruff format --check --quiet
ruff check --quiet
mypy
shellcheck --external-sources "${shell_files[@]}"

python scripts/tidy.py "$@"
echo "lint: clean"
