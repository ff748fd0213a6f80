solvent_program(solvent-health)
target_link_libraries(solvent-health PRIVATE solvent_common)
