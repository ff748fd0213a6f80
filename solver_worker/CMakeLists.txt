solvent_library(solvent_solver *.cc engines/*.cc numerics/*.cc presolve/*.cc quadratic/*.cc)
solvent_vectorize(checked_solve.cc engines/knapsack.cc engines/tableau_node_lp.cc
                  quadratic/active_set.cc search.cc)
target_link_libraries(solvent_solver PUBLIC solvent_common PRIVATE PkgConfig::CBC highs::highs)
# OSQP and HiGHS each export a csc_copy, and the first to be loaded serves both. HiGHS calls its own
# only in PDLP, which Solvent never runs, so OSQP goes before all other libraries.
target_link_options(solvent_solver INTERFACE LINKER:--push-state,--no-as-needed,${OSQP},--pop-state)

solvent_program(solvent-worker)
target_link_libraries(solvent-worker PRIVATE solvent_solver CLI11::CLI11)
