add_library(solvent_pool STATIC
  pool/dispatcher.cc pool/local_workers.cc pool/remote_workers.cc pool/solver_pool.cc pool/work.cc
  pool/worker_stream.cc)
target_link_libraries(solvent_pool PUBLIC solvent_common PRIVATE solvent_solver)

add_library(solvent_problems STATIC
  problems/building.cc problems/facility_location.cc problems/knapsack.cc problems/lot_sizing.cc
  problems/shortest_path.cc problems/user_tasks.cc)
target_link_libraries(solvent_problems PUBLIC solvent_common)

add_library(solvent_data STATIC
  data/csv_table.cc data/model_file.cc data/model_text.cc data/names.cc data/synthetic.cc
  data/table_dataset.cc data/utf8_text.cc)
target_link_libraries(solvent_data
  PUBLIC solvent_problems PRIVATE Arrow::arrow_shared highs::highs utf8_range::utf8_validity)

add_library(solvent_losses STATIC losses/loss.cc losses/mse.cc losses/spo_plus.cc)
target_link_libraries(solvent_losses PUBLIC solvent_common)

add_library(solvent_models STATIC
  graph/task_graph.cc models/adam.cc models/device.cc models/feature_scaling.cc models/gnn.cc
  models/least_squares.cc models/network.cc models/stored_model.cc)
target_link_libraries(solvent_models PUBLIC solvent_common PRIVATE torch)

add_library(solvent_training STATIC
  training/batch_source.cc training/checkpoint.cc training/cost_prediction.cc
  training/evaluation.cc training/job_solves.cc training/known_solutions.cc training/preflight.cc
  training/recipe.cc training/regret.cc training/training_loop.cc training/true_optima.cc
  training/validator.cc training/workload.cc)
target_link_libraries(solvent_training
  PUBLIC solvent_data solvent_losses solvent_models solvent_pool)

add_library(solvent_jobs STATIC
  jobs/database.cc jobs/job_runner.cc jobs/job_store.cc jobs/scheduler.cc jobs/single_solve.cc
  jobs/state_folder.cc jobs/stored_optima.cc jobs/trainer.cc jobs/trainer_service.cc jobs/uploads.cc)
target_link_libraries(solvent_jobs PUBLIC solvent_training PRIVATE SQLite3::SQLite3)

add_executable(solvent-trainer main.cc)
target_link_libraries(solvent-trainer PRIVATE solvent_jobs CLI11::CLI11)
add_dependencies(programs solvent-trainer)
