add_executable(solvent
  client.cc follow.cc jobs.cc main.cc output.cc progress.cc requests.cc solve.cc status.cc train.cc)
target_link_libraries(solvent PRIVATE solvent_jobs CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(programs solvent)
