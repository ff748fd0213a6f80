solvent_library(solvent_pool pool/*.cc)
target_link_libraries(solvent_pool PUBLIC solvent_common PRIVATE solvent_solver)

solvent_library(solvent_problems problems/*.cc)
target_link_libraries(solvent_problems PUBLIC solvent_common)

solvent_library(solvent_files files/*.cc files/graphs/*.cc files/programs/*.cc files/tables/*.cc)
target_link_libraries(solvent_files
  PUBLIC solvent_common
  PRIVATE Arrow::arrow_shared Parquet::parquet_shared nlohmann_json::nlohmann_json pugixml::pugixml
          utf8_range::utf8_validity utf8proc::utf8proc ${LIBICONV} ${LIBZIP})

solvent_library(solvent_data data/*.cc)
target_link_libraries(solvent_data
  PUBLIC solvent_files solvent_graph solvent_problems
  PRIVATE highs::highs)

solvent_library(solvent_losses losses/*.cc)
target_link_libraries(solvent_losses PUBLIC solvent_common)

solvent_library(solvent_graph graph/*.cc)
target_link_libraries(solvent_graph PUBLIC solvent_files)

solvent_library(solvent_models models/*.cc)
solvent_vectorize(models/plain_gnn.cc models/plain_layers.cc)
target_link_libraries(solvent_models PUBLIC solvent_graph PRIVATE torch)

solvent_library(solvent_report report/*.cc)
target_link_libraries(solvent_report PUBLIC solvent_common)

solvent_library(solvent_training training/*.cc)
target_link_libraries(solvent_training
  PUBLIC solvent_data solvent_losses solvent_models solvent_pool)

solvent_library(solvent_graph_jobs graph_jobs/*.cc)
target_link_libraries(solvent_graph_jobs PUBLIC solvent_training)

solvent_library(solvent_jobs jobs/*.cc)
target_link_libraries(solvent_jobs PUBLIC solvent_graph_jobs solvent_report PRIVATE SQLite3::SQLite3)

solvent_program(solvent-trainer)
target_link_libraries(solvent-trainer PRIVATE solvent_jobs CLI11::CLI11)
