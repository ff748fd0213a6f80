#!/usr/bin/env bash
# Runs clang-tidy on the given source files or, with none, on all of them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Clang needs the paths that the project's compiler has built in. The last two flags undo those of
# single files, since a precompiled header fits only the flags that it was made with.
compiler=.deps/build/bin/g++
flags=("--gcc-install-dir=$(dirname "$($compiler -print-libgcc-file-name)")"
  "--sysroot=$($compiler -print-sysroot)" "-isystem$PWD/.deps/build/include"
  -fno-caret-diagnostics -Wno-missing-designated-field-initializers -O2 -ftrapping-math)

# tidy NAME HEADER...: checks the files on standard input. Parsing the headers that the build
# precompiles would take two thirds of the time, so they are precompiled here too.
tidy() {
  local header=$PWD/build-lint/$1.h sources
  mapfile -t sources
  ((${#sources[@]} > 0)) || return 0
  printf '#include %s\n' "${@:2}" >"$header"
  clang-22 -x c++-header -std=c++20 -DNDEBUG -DPROTOBUF_USE_DLLS -ffp-contract=off \
    -fpch-instantiate-templates "${flags[@]}" "$header" -o "$header.pch"
  printf '%s\n' "${sources[@]}" | xargs -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -n 1 \
    clang-tidy --quiet -p build-lint "${flags[@]/#/--extra-arg=}" \
    --extra-arg=-include-pch "--extra-arg=$header.pch"
}

mapfile -t common < <(sed -n '/^set(SOLVENT_COMMON_HEADERS/,/)$/p' cmake/targets.cmake | grep -o '<[^>]*>')
files() { git ls-files --cached --others --exclude-standard -- "${@:-*.cc}"; }
status=0
tidy sources "${common[@]}" < <(files "$@" | grep -v '^tests/') || status=$?
tidy tests "${common[@]}" '<gmock/gmock.h>' < <(files "$@" | grep '^tests/') || status=$?
exit $status
