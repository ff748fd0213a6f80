add_library(solvent_solver STATIC
  checked_solve.cc item_solver.cc prepared_milp.cc search.cc solver_service.cc
  engines/cbc.cc engines/cbc_strategy.cc engines/clp_node_lp.cc engines/clp_setup.cc
  engines/depth_first.cc engines/knapsack.cc engines/network_flow.cc engines/rounding.cc
  engines/tableau_node_lp.cc)
# So that the pivots are vectorized.
set_source_files_properties(engines/tableau_node_lp.cc PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(solvent_solver PUBLIC solvent_common PRIVATE PkgConfig::CBC)

add_executable(solvent-worker main.cc)
target_link_libraries(solvent-worker PRIVATE solvent_solver CLI11::CLI11)
add_dependencies(programs solvent-worker)
