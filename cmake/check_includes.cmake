# Fails if a file under FOLDER includes a folder of the trainer that is not in ALLOWED, a list with
# commas. Otherwise it touches STAMP.
cmake_policy(VERSION 3.28...4.4)

string(REPLACE "," ";" allowed "${ALLOWED}")
file(GLOB_RECURSE sources ${FOLDER}/*.h ${FOLDER}/*.cc)
foreach(source ${sources})
  file(STRINGS ${source} includes REGEX "^# *include +[\"<](trainer|cli)/")
  foreach(include ${includes})
    string(REGEX REPLACE ".*[\"<]trainer/([^/]+)/.*" "\\1" used "${include}")
    if(NOT used IN_LIST allowed)
      message(FATAL_ERROR "error: ${source} has ${include}, against the order of the folders in "
                          "trainer/CMakeLists.txt. It may include: ${ALLOWED}")
    endif()
  endforeach()
endforeach()
file(TOUCH ${STAMP})
