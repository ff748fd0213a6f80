# Runs at install time. Copies `modules`, and the libraries that they and `programs` link, into
# lib/solvent, and makes the installed programs look there alone.
cmake_policy(VERSION 3.28...4.4)

file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${programs}
  MODULES ${modules}
  RESOLVED_DEPENDENCIES_VAR libraries
  # The GPU's driver and glibc belong to the host.
  PRE_EXCLUDE_REGEXES "^libcuda\\.so" "^libnvidia-" "^ld-linux"
                      "^lib(c|dl|m|mvec|pthread|resolv|rt|util)\\.so")
file(INSTALL ${libraries} ${modules} DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/solvent"
     TYPE SHARED_LIBRARY FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)

# INSTALL_RPATH would leave in place the path that conda's compiler adds.
foreach(program ${programs})
  cmake_path(GET program FILENAME name)
  file(RPATH_SET FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/${name}"
       NEW_RPATH "$ORIGIN/../lib/solvent")
endforeach()
