find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_compile_options(-O0)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test_support PUBLIC solvent_solver GTest::gmock PRIVATE highs::highs)
target_precompile_headers(test_support PRIVATE ${SOLVENT_COMMON_HEADERS} <gmock/gmock.h>)
add_custom_target(unit_tests)

# solvent_test(NAME LIBRARIES PATTERN...)
function(solvent_test name libraries)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_precompile_headers(${name} REUSE_FROM test_support)
  target_link_libraries(${name} PRIVATE ${libraries} test_support GTest::gmock_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
  add_dependencies(unit_tests ${name})
endfunction()

# These are apart so that only the last pays for loading LibTorch at each test.
solvent_test(solver_tests "solvent_tasks;solvent_pool"
  common/*.cc solver_worker/*.cc trainer/pool/*.cc)
solvent_test(data_tests "solvent_samples;solvent_graph;solvent_report;highs::highs"
  trainer/files/*.cc trainer/graph/*.cc trainer/report/*.cc trainer/samples/*.cc)
solvent_test(loss_tests "solvent_tasks;solvent_losses" trainer/losses/*.cc)
solvent_test(trainer_tests solvent_cli
  cli/*.cc trainer/evaluation/*.cc trainer/jobs/*.cc trainer/kinds/*.cc trainer/models/*.cc
  trainer/selection/*.cc trainer/solving/*.cc trainer/tasks/*.cc trainer/training/*.cc)

# The check of includes must refuse real code that is not allowed what it uses.
add_test(NAME IncludesAgainstTheOrderAreRefused
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/trainer/graph -DALLOWED=graph
          -DSTAMP=refused.includes -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
set_tests_properties(IncludesAgainstTheOrderAreRefused PROPERTIES
  PASS_REGULAR_EXPRESSION "trainer/files/")
