solvent_library(solvent_solver *.cc engines/*.cc)
# So that the pivots, the counting and the checks of points are vectorized.
set_source_files_properties(engines/knapsack.cc engines/tableau_node_lp.cc search.cc
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
target_link_libraries(solvent_solver PUBLIC solvent_common PRIVATE PkgConfig::CBC)

solvent_program(solvent-worker)
target_link_libraries(solvent-worker PRIVATE solvent_solver CLI11::CLI11)
