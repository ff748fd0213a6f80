solvent_library(solvent_common *.cc)
solvent_vectorize(milp.cc validation.cc)
set_source_files_properties(process.cc PROPERTIES
  COMPILE_DEFINITIONS SOLVENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(solvent_common
  PUBLIC solvent_proto absl::flat_hash_map absl::inlined_vector absl::log absl::log_initialize
         absl::statusor absl::str_format absl::synchronization OpenSSL::Crypto Threads::Threads
  PRIVATE Eigen3::Eigen gRPC::grpc++_reflection prometheus-cpp::pull utf8proc::utf8proc)

# Solves and steps free many small blocks across threads, which jemalloc does far more cheaply than
# glibc. AddressSanitizer needs its own allocator.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=address")
  find_library(JEMALLOC jemalloc REQUIRED)
  target_link_libraries(solvent_common PRIVATE ${JEMALLOC})
endif()
