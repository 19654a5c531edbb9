wsol_add_test(check TORCH SOURCES check_test.cpp LINK wsol::check nlohmann_json::nlohmann_json)
add_dependencies(check_test wsol_dist)
