solvent_library(solvent_solver *.cc engines/*.cc numerics/*.cc presolve/*.cc)
solvent_vectorize(checked_solve.cc engines/knapsack.cc engines/tableau_node_lp.cc search.cc)
target_link_libraries(solvent_solver PUBLIC solvent_common PRIVATE PkgConfig::CBC highs::highs)

solvent_program(solvent-worker)
target_link_libraries(solvent-worker PRIVATE solvent_solver CLI11::CLI11)
