find_package(pugixml REQUIRED)

wsol_add_executable(wsol_data
  SOURCES commands.cpp demo.cpp fetch.cpp info.cpp main.cpp pack.cpp lists/annotations.cpp lists/boxes.cpp
          lists/classes.cpp lists/coco.cpp lists/division.cpp lists/image_finder.cpp lists/layout.cpp
          lists/lists_command.cpp lists/masks.cpp lists/names.cpp lists/output.cpp lists/xml.cpp lists/yolo.cpp
  LINK wsol::shards nlohmann_json::nlohmann_json pugixml::pugixml)
wsol_optimise_lightly(wsol_data) # The library does the work.
add_dependencies(programs wsol_data)
