wsol_add_test(released SOURCES defaults_test.cpp files_test.cpp flags_test.cpp later_kinds_test.cpp released.cpp
              LINK nlohmann_json::nlohmann_json)
add_dependencies(released_test programs)
