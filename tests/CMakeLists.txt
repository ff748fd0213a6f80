find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_library(test_support STATIC EXCLUDE_FROM_ALL support/programs.cc support/spoil.cc)
target_link_libraries(test_support PUBLIC solvent_solver GTest::gmock PRIVATE highs::highs)
add_custom_target(unit_tests)

# Two programs, so that only the second pays for loading LibTorch at each test.
function(solvent_test name library)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${library} test_support GTest::gmock_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
  add_dependencies(unit_tests ${name})
endfunction()

solvent_test(solver_tests "solvent_data;solvent_losses;solvent_pool"
  common/keyed_random_test.cc common/validation_test.cc solver_worker/agreement_test.cc
  solver_worker/solver_service_test.cc solver_worker/wrong_answers_test.cc
  trainer/data/model_file_test.cc trainer/data/table_dataset_test.cc trainer/losses/losses_test.cc
  trainer/pool/dispatcher_test.cc trainer/pool/remote_workers_test.cc)

solvent_test(trainer_tests solvent_jobs
  trainer/graph/task_graph_test.cc trainer/models/network_test.cc trainer/problems/problems_test.cc
  trainer/training/checkpoint_test.cc trainer/training/training_test.cc)
