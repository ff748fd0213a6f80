# `cmake --install` and CPack. The programs take their libraries along, and need only glibc.
# The components `worker` and `trainer` are what the images hold.

# solvent_install(COMPONENT PROGRAMS target... [MODULES file...])
function(solvent_install component)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PROGRAMS;MODULES")
  install(TARGETS ${arg_PROGRAMS} COMPONENT ${component})
  # Reserves room in each program for the path that bundle_libraries.cmake writes.
  set_target_properties(${arg_PROGRAMS} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/solvent")
  list(TRANSFORM arg_PROGRAMS REPLACE "(.+)" "$<TARGET_FILE:\\1>")
  install(CODE "
    set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")
    set(programs \"${arg_PROGRAMS}\")
    set(modules \"${arg_MODULES}\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/bundle_libraries.cmake\")"
    COMPONENT ${component})
endfunction()

# Libraries that are opened by name at run time, so that no scan finds them: MKL's kernels for each
# kind of processor, and the compiler of LibTorch's CUDA kernels.
set(patterns
  libmkl_def.so.* libmkl_mc3.so.* libmkl_avx*.so.* libmkl_vml_*.so.* libmkl_intel_thread.so.*
  libiomp5.so libcaffe2_nvrtc.so libnvrtc-builtins.so.*)
list(TRANSFORM patterns PREPEND ${TORCH_INSTALL_PREFIX}/lib/)
file(GLOB torch_modules ${patterns})

solvent_install(worker PROGRAMS solvent-worker solvent-health)
solvent_install(trainer PROGRAMS solvent solvent-trainer solvent-health MODULES ${torch_modules})
install(DIRECTORY examples DESTINATION share/solvent COMPONENT trainer)
install(DIRECTORY proto/solvent DESTINATION share/solvent/proto COMPONENT trainer)
install(DIRECTORY docs DESTINATION share/solvent COMPONENT docs)
install(FILES README.md DESTINATION share/solvent COMPONENT docs)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME solvent-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
