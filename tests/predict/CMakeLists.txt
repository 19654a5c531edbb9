wsol_add_test(predict SOURCES predict_test.cpp ../end_to_end/workspace.cpp
              LINK wsol::shards wsol::eval wsol::run_files nlohmann_json::nlohmann_json)
add_dependencies(predict_test programs)
