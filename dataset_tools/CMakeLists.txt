find_package(pugixml REQUIRED)

wsol_add_executable(wsol_data
  SOURCES annotations.cpp class_folders.cpp commands.cpp demo.cpp fetch.cpp info.cpp lists.cpp main.cpp pack.cpp
  LINK wsol::shards nlohmann_json::nlohmann_json pugixml::pugixml)
wsol_optimise_lightly(wsol_data) # The library does the work.
add_dependencies(programs wsol_data)
