wsol_add_test(predict SOURCES no_truth_test.cpp outputs_test.cpp predict_test.cpp regions_test.cpp
                              ../end_to_end/workspace.cpp ${PROJECT_SOURCE_DIR}/src/predict/regions.cpp
              LINK wsol::shards wsol::eval wsol::run_files nlohmann_json::nlohmann_json)
add_dependencies(predict_test programs)
