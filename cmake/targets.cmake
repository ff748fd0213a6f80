# How Solvent's libraries and programs are declared.

include(${CMAKE_CURRENT_LIST_DIR}/unity.cmake)

# Parsing these headers is three quarters of the time that a typical file takes to compile. None of
# them is Solvent's own, so no edit makes them stale.
set(SOLVENT_COMMON_HEADERS
  <algorithm> <cmath> <deque> <filesystem> <functional> <map> <memory> <numeric> <optional> <ranges>
  <set> <span> <stop_token> <string> <thread> <variant> <vector>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h>
  <absl/strings/str_cat.h> <absl/strings/str_format.h> <absl/strings/str_join.h>
  <absl/synchronization/mutex.h> <google/protobuf/generated_message_reflection.h>
  <google/protobuf/generated_message_tctable_decl.h> <google/protobuf/map_field.h>
  <google/protobuf/message.h> <google/protobuf/extension_set.h> <google/protobuf/wire_format.h>
  <grpcpp/grpcpp.h>)
if(CMAKE_CXX_COMPILER_LAUNCHER AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  # Lets ccache see which precompiled header a file uses.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>)
endif()

# Gives a target the precompiled headers, and the sources that match some patterns. A main.cc
# belongs to a program, and is never matched.
function(solvent_sources target)
  if(ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
    target_sources(${target} PRIVATE ${sources})
    if(SOLVENT_UNITY_BUILD)
      solvent_group_sources(${target} ${sources})
    endif()
  endif()
  target_precompile_headers(${target} REUSE_FROM solvent_proto)
endfunction()

# For sources with hot loops, which -O2 leaves scalar. No result changes.
function(solvent_vectorize)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
endfunction()

# solvent_library(NAME PATTERN...)
function(solvent_library name)
  add_library(${name} STATIC)
  solvent_sources(${name} ${ARGN})
endfunction()

# solvent_folder(NAME [USES FOLDER...]): the library solvent_NAME, from a folder of the trainer and
# all below it. The build fails if it includes a folder that it does not use, directly or not.
function(solvent_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  set(target solvent_${name})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${name}/*.h ${name}/*.cc)
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  solvent_library(${target} ${sources})
  target_link_libraries(${target} PUBLIC solvent_common)

  set(allowed ${name})
  foreach(used ${arg_USES})
    if(NOT TARGET solvent_${used})
      message(FATAL_ERROR "${name} cannot use ${used}, which is not declared before it")
    endif()
    get_target_property(inherited solvent_${used} SOLVENT_ALLOWED_FOLDERS)
    list(APPEND allowed ${inherited})
    target_link_libraries(${target} PUBLIC solvent_${used})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(${target} PROPERTIES SOLVENT_ALLOWED_FOLDERS "${allowed}")

  list(JOIN allowed "," allowed)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}.includes)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${name} -DALLOWED=${allowed}
            -DSTAMP=${stamp} -P ${script}
    COMMENT "Checking the includes of trainer/${name}")
  # As a source of the library, the stamp would wait for the libraries that it links to be built.
  add_custom_target(${target}_includes DEPENDS ${stamp})
  add_dependencies(${target} ${target}_includes)
endfunction()

# solvent_program(NAME [PATTERN...]): main.cc, and whatever matches.
function(solvent_program name)
  add_executable(${name} main.cc)
  solvent_sources(${name} ${ARGN})
  add_dependencies(programs ${name})
endfunction()
