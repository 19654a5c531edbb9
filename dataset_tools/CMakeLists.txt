find_package(pugixml REQUIRED)
find_package(yaml-cpp 0.8 REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

wsol_add_executable(wsol_data
  SOURCES commands.cpp demo.cpp fetch.cpp info.cpp main.cpp pack.cpp lists/boxes.cpp lists/class_masks.cpp
          lists/classes.cpp lists/copies.cpp lists/formats/coco.cpp lists/formats/columns.cpp lists/formats/formats.cpp
          lists/formats/grid.cpp lists/formats/json.cpp lists/formats/label_studio.cpp lists/formats/masks.cpp
          lists/formats/table_boxes.cpp lists/formats/tables.cpp lists/formats/webdataset.cpp lists/formats/xml.cpp
          lists/formats/yolo.cpp lists/history.cpp lists/hold_out.cpp lists/image_finder.cpp lists/inventory.cpp
          lists/layout.cpp lists/lists_command.cpp lists/masks.cpp lists/names.cpp lists/output.cpp
          lists/replace_files.cpp lists/resolve.cpp lists/sources.cpp lists/splits.cpp lists/unused.cpp
  LINK wsol::shards nlohmann_json::nlohmann_json pugixml::pugixml yaml-cpp::yaml-cpp PkgConfig::utf8proc)
wsol_optimise_lightly(wsol_data) # The library does the work.
add_dependencies(programs wsol_data)
