# Each folder is one library. It may include only the folders that it USES, and those that they use.
# A folder can use only those declared before it, so this list is also the order of the layers.

solvent_folder(files)
target_link_libraries(solvent_files
  PRIVATE Arrow::arrow_shared Parquet::parquet_shared nlohmann_json::nlohmann_json pugixml::pugixml
          re2::re2 utf8_range::utf8_validity utf8proc::utf8proc ${LIBICONV} ${LIBZIP})

solvent_folder(graph USES files)

solvent_folder(pool)
target_link_libraries(solvent_pool PRIVATE solvent_solver)

solvent_folder(losses)

solvent_folder(tasks USES files)
target_link_libraries(solvent_tasks PRIVATE highs::highs re2::re2)

solvent_folder(samples USES tasks)
target_link_libraries(solvent_samples PRIVATE ICU::i18n ICU::uc re2::re2)

solvent_folder(models USES graph samples)
solvent_vectorize(models/forecasters/perceptron.cc models/forecasters/mlp.cc)
target_link_libraries(solvent_models PRIVATE torch ${LIGHTGBM})

solvent_folder(solving USES pool samples)

solvent_folder(evaluation USES losses models solving)
target_include_directories(solvent_evaluation SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})

solvent_folder(training USES evaluation)

solvent_folder(selection USES training)

solvent_folder(kinds USES selection)

solvent_folder(report)

solvent_folder(jobs USES kinds report)
target_link_libraries(solvent_jobs PRIVATE SQLite3::SQLite3)

solvent_folder(service USES jobs)

solvent_program(solvent-trainer)
target_link_libraries(solvent-trainer PRIVATE solvent_service CLI11::CLI11)
