add_executable(solve-bench EXCLUDE_FROM_ALL solve_bench.cc)
target_link_libraries(solve-bench PRIVATE solvent_jobs PkgConfig::CBC nlohmann_json::nlohmann_json)

add_executable(export-job EXCLUDE_FROM_ALL export_job.cc)
target_link_libraries(export-job PRIVATE solvent_jobs nlohmann_json::nlohmann_json)

add_executable(simulated-workers EXCLUDE_FROM_ALL simulated_workers.cc)
target_link_libraries(simulated-workers PRIVATE solvent_solver CLI11::CLI11)

add_executable(load-table EXCLUDE_FROM_ALL load_table.cc)
target_link_libraries(load-table
  PRIVATE solvent_jobs Arrow::arrow_shared Parquet::parquet_shared nlohmann_json::nlohmann_json)

add_executable(read-model EXCLUDE_FROM_ALL read_model.cc)
target_link_libraries(read-model PRIVATE solvent_files highs::highs nlohmann_json::nlohmann_json)

add_executable(against-highs EXCLUDE_FROM_ALL against_highs.cc)
target_link_libraries(against-highs
  PRIVATE solvent_files solvent_solver highs::highs nlohmann_json::nlohmann_json)

set(tools against-highs read-model solve-bench export-job load-table simulated-workers)
set_target_properties(${tools} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(benchmarks DEPENDS ${tools})
