#!/usr/bin/env bash
# fuzz.sh lp|mps [SECONDS]: runs one model reader under libFuzzer, ASan and UBSan. The inputs that
# it has found, and any that fail, are kept in build-fuzz/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
format=${1:-}
if [[ $format != lp && $format != mps ]]; then
  echo "Usage: ./run fuzz lp|mps [SECONDS]" >&2
  exit 2
fi

out=build-fuzz/$format
mkdir -p "$out/corpus"
find tests/fixtures -name "*.$format" -exec cp --target-directory "$out/corpus" --backup=numbered {} +
# The two NDEBUG macros keep Abseil as its libraries were built, and the last flag makes Clang name
# Abseil's templates as GCC did.
clang++ -std=c++20 -O1 -g -I. -isystem "$SOLVENT_PREFIX/include" -D_GLIBCXX_ASSERTIONS \
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -DNDEBUG -DNDEBUG_SANITIZER -fclang-abi-compat=17 \
  "tests/fuzz/${format}_fuzzer.cc" trainer/files/programs/{"$format"_*,parsed_program}.cc \
  trainer/files/quote.cc -L"$SOLVENT_PREFIX/lib" -Wl,-rpath,"$SOLVENT_PREFIX/lib" \
  -labsl_{status,statusor,strings,hash,city,raw_hash_set,cord,throw_delegate,raw_logging_internal} \
  -o "$out/fuzzer"
"$out/fuzzer" "$out/corpus" -max_total_time="${2:-1200}" -timeout=10 -max_len=4096 \
  -artifact_prefix="$out/" -print_final_stats=1
