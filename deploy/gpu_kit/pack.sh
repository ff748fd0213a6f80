#!/usr/bin/env bash
# Packs build/solvent-gpu-kit.tar.xz, for a machine that has a GPU and PyTorch but reaches no
# package registry. `./run gpu-kit` builds first, and then runs this from the repository's root.
#
# Only trainer/models includes LibTorch. So the kit holds the rest of Solvent compiled, with its
# libraries, and check.sh compiles that one folder against the LibTorch of the machine.
set -euo pipefail
prefix=$SOLVENT_PREFIX
blas=$1
kit=build/solvent-gpu-kit
rm -rf $kit
mkdir -p $kit/{include,lib,objects,source}

cp deploy/gpu_kit/{CMakeLists.txt,check.sh} cmake/unity.cmake $kit
find cli common solver_worker trainer tests/support -name '*.h' \
  -exec cp --parents --target-directory $kit/source {} +
find trainer/models tests/trainer/models -name '*.cc' \
  -exec cp --parents --target-directory $kit/source {} +
cp --parents --target-directory $kit/source tests/fixtures/state-1/jobs/*/model.pb \
  benchmarks/{common,device_jobs,devices,report}.py scripts/programs.py \
  examples/{clique.txtpb,graphs.json,products.lp,products.txtpb} examples/depot/{plan.lp,sales.csv} \
  examples/tutorial/{history.csv,plan.lp,tomorrow.csv}
cp --recursive --target-directory $kit/include \
  "$prefix"/include/{LightGBM,absl,gmock,grpc,grpcpp,gtest,utf8_range.h,utf8_validity.h}
mkdir -p $kit/include/{google,solvent/v1}
cp --recursive "$prefix/include/google/protobuf" $kit/include/google
cp build/proto/solvent/v1/*.h $kit/include/solvent/v1

cp build/*/libsolvent_*.a build/tests/libtest_support.a $kit/objects
rm $kit/objects/libsolvent_models.a
cp build/cli/CMakeFiles/solvent.dir/main.cc.o $kit/objects/solvent.o
cp build/trainer/CMakeFiles/solvent-trainer.dir/main.cc.o $kit/objects/solvent-trainer.o
cp build/solver_worker/CMakeFiles/solvent-worker.dir/main.cc.o $kit/objects/solvent-worker.o

# Copies the libraries that a file needs, and those that they need. LibTorch brings its own OpenMP,
# glibc belongs to the machine, and a small BLAS stands in for MKL.
carry_libraries_of() {
  local name folder
  for name in $(objdump --private-headers "$1" | awk '$1 == "NEEDED" { print $2 }'); do
    [[ $name == lib@(torch|c10|gomp|omp)* || -e $kit/lib/$name ]] && continue
    folder=$prefix/lib
    [[ $name == lib@(blas|lapack|gfortran|quadmath).* ]] && folder=$blas/lib
    [[ -e $folder/$name ]] || continue
    cp --dereference "$folder/$name" $kit/lib
    carry_libraries_of "$kit/lib/$name"
  done
}
for file in build/bin/solvent{,-trainer,-worker} "$prefix/lib/libgmock_main.so"; do
  carry_libraries_of "$file"
done
cp --no-dereference "$prefix"/lib/libgmock_main.so* $kit/lib
strip --strip-unneeded $kit/lib/*

tar --create --directory build ${kit#build/} | xz --x86 --lzma2=preset=4 --threads=0 >$kit.tar.xz
rm -r $kit
du --human-readable $kit.tar.xz
