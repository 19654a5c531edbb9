wsol_add_library(shards
  SOURCES absent_sources.cpp comparison.cpp current_index.cpp file_comparison.cpp file_fault.cpp file_paths.cpp
          file_source.cpp hdf5_file.cpp imagenet_lists.cpp loader.cpp maintenance.cpp open_split.cpp options.cpp
          other_indexes.cpp pack.cpp pictures.cpp sampling.cpp shapes.cpp shard_format.cpp shard_reader.cpp
          shard_reuse.cpp shard_writer.cpp split.cpp split_location.cpp split_origin.cpp stage.cpp stamps.cpp
  PUBLIC wsol::dist wsol::fetch wsol::images wsol::lists
  PRIVATE wsol::records HighFive::HighFive nlohmann_json::nlohmann_json)
