solvent_program(solvent *.cc)
target_link_libraries(solvent PRIVATE solvent_jobs CLI11::CLI11 nlohmann_json::nlohmann_json)
