wsol_add_library(maps
  SOURCES map_folder.cpp map_writer.cpp npy.cpp pickle.cpp pickled_maps.cpp
  PUBLIC wsol::shards wsol::metrics
  PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json)
wsol_add_light_sources(maps hdf5_maps.cpp saved_maps.cpp)
