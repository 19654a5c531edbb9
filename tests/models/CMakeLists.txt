wsol_add_test(safetensors SOURCES safetensors_test.cpp LINK wsol::safetensors)
wsol_add_test(models TORCH SOURCES attention_test.cpp layers_test.cpp weights_settings_test.cpp weights_test.cpp
              LINK wsol::check)
target_include_directories(models_test PRIVATE ${PROJECT_SOURCE_DIR}/src)

include(${PROJECT_SOURCE_DIR}/cmake/Fuzz.cmake)
wsol_add_fuzz_test(safetensors SOURCES safetensors_fuzz.cpp ${PROJECT_SOURCE_DIR}/src/models/safetensors.cpp
                   LINK wsol::run_files nlohmann_json::nlohmann_json)
