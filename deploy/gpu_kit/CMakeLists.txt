# Builds the unpacked GPU kit; see pack.sh. LibTorch is named by its folder, since its own CMake
# files ask for a CUDA toolkit, which Solvent does not need.
cmake_minimum_required(VERSION 3.22)
project(solvent_gpu_kit LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(unity.cmake)

add_compile_options(-DNDEBUG -ffp-contract=off)
include_directories(source)
include_directories(SYSTEM include ${LIBTORCH}/include)

# The programs must start with an empty environment, so the folders of LD_LIBRARY_PATH, where a
# container often has its GPU's driver, are written into them too. An old-style path also applies
# to the libraries' own dependencies.
string(REPLACE ":" ";" inherited "$ENV{LD_LIBRARY_PATH}")
set(CMAKE_BUILD_RPATH ${PROJECT_SOURCE_DIR}/lib ${LIBTORCH}/lib ${inherited})
add_link_options(-Wl,--disable-new-dtags -Wl,--allow-shlib-undefined)

file(GLOB_RECURSE sources source/trainer/models/*.cc)
add_library(models STATIC ${sources})
solvent_group_sources(models ${sources})
target_compile_options(models PRIVATE -O3 -fno-trapping-math)

file(GLOB archives objects/*.a)
file(GLOB libraries lib/*)
list(FILTER libraries EXCLUDE REGEX "gmock_main")
# OSQP must come before HiGHS; solver_worker/CMakeLists.txt says why.
list(PREPEND libraries ${PROJECT_SOURCE_DIR}/lib/libosqp.so)
# libtorch has no symbols that Solvent uses, but loading it loads the CUDA kernels.
link_libraries(-Wl,--start-group models ${archives} -Wl,--end-group -Wl,--as-needed ${libraries}
  -Wl,--no-as-needed ${LIBTORCH}/lib/libtorch.so ${LIBTORCH}/lib/libtorch_cpu.so
  ${LIBTORCH}/lib/libc10.so)

foreach(program solvent solvent-trainer solvent-worker)
  add_executable(${program} objects/${program}.o)
  set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()

file(GLOB sources source/tests/trainer/models/*.cc)
add_executable(model_tests ${sources})
solvent_group_sources(model_tests ${sources})
target_link_libraries(model_tests PRIVATE ${PROJECT_SOURCE_DIR}/lib/libgmock_main.so)
