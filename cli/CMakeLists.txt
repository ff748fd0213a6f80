solvent_library(solvent_cli *.cc)
target_link_libraries(solvent_cli PUBLIC solvent_service CLI11::CLI11 nlohmann_json::nlohmann_json)

solvent_program(solvent)
target_link_libraries(solvent PRIVATE solvent_cli)
