wsol_add_test(core SOURCES cache_test.cpp files_test.cpp flags_test.cpp formats_test.cpp utilities_test.cpp LINK wsol::core nlohmann_json::nlohmann_json)
