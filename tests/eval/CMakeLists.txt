add_library(wsol_eval_fixtures STATIC fixtures.cpp)
target_link_libraries(wsol_eval_fixtures PUBLIC wsol::eval wsol_plain_metrics PRIVATE opencv_core opencv_imgcodecs)
target_compile_options(wsol_eval_fixtures PRIVATE -O0)
wsol_configure_target(wsol_eval_fixtures)

wsol_add_test(eval SOURCES command_test.cpp expected_test.cpp outputs_test.cpp result_test.cpp scores_test.cpp
                           several_classes_test.cpp stored_maps_test.cpp unwritten_test.cpp
              LINK wsol_eval_fixtures wsol_hdf5_arrays HighFive::HighFive nlohmann_json::nlohmann_json)
add_dependencies(eval_test wsol_dist)
wsol_add_test(eval_ranks SOURCES ranks_test.cpp LINK wsol_eval_fixtures RANKS 2 3)
