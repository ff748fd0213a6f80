cmake_minimum_required(VERSION 3.28)
project(solvent VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Arrow CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)
# Conda's own iconv, since that of glibc needs modules which an image may lack.
find_library(LIBICONV iconv REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(utf8proc CONFIG REQUIRED)
find_library(LIBZIP zip REQUIRED)
find_package(highs CONFIG REQUIRED)
# Passed on, -fPIC would keep the users of HiGHS from sharing the precompiled headers.
set_property(TARGET highs::highs PROPERTY INTERFACE_POSITION_INDEPENDENT_CODE)
find_package(SQLite3 REQUIRED)
find_package(Torch CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
pkg_check_modules(CBC REQUIRED IMPORTED_TARGET cbc osi-clp clp cgl osi coinutils)

add_link_options(-Wl,--as-needed)
# Fused multiply-adds would make answers depend on the processor.
add_compile_options(-ffp-contract=off)
include(cmake/targets.cmake)
add_subdirectory(proto)

add_compile_options(-Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers)
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=")
  # Under these checks, GCC cannot compile Abseil's hash tables.
  add_compile_options(-fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
endif()
include_directories(${PROJECT_SOURCE_DIR})
add_custom_target(programs)

add_subdirectory(common)
add_subdirectory(solver_worker)
add_subdirectory(trainer)
add_subdirectory(cli)
add_subdirectory(health_check)
include(cmake/install.cmake)

# An image's build context leaves these out.
if(EXISTS ${PROJECT_SOURCE_DIR}/tests)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
