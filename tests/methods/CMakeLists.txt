wsol_add_test(methods TORCH
              SOURCES extractors_test.cpp later_methods_test.cpp learning_test.cpp methods_test.cpp probe_test.cpp
                      reference_cases_test.cpp stored_cases_test.cpp ${PROJECT_SOURCE_DIR}/examples/label_smoothing.cpp
              LINK wsol::check nlohmann_json::nlohmann_json)
add_dependencies(methods_test programs)

add_custom_target(all_model_cases USES_TERMINAL COMMENT "All the model cases, in float64"
                  COMMAND ${CMAKE_COMMAND} -E env WSOL_ALL_MODEL_CASES=1 $<TARGET_FILE:methods_test> --gtest_filter=*Case*)
