wsol_add_library(eval
  SOURCES command.cpp compare.cpp evaluate.cpp file_set.cpp map_folder.cpp map_saver.cpp npy.cpp options.cpp outputs.cpp
          overlay.cpp predictions.cpp result_file.cpp scoring_pass.cpp sources.cpp stored_maps.cpp threshold_origin.cpp
  PUBLIC wsol::shards wsol::dist wsol::metrics
  PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json)

# These spend their time inside HDF5 or on a few kilobytes, and take long to optimise.
add_library(wsol-eval_formats OBJECT hdf5_maps.cpp hdf5_outcomes.cpp hdf5_storage.cpp result_json.cpp saved_maps_record.cpp)
target_link_libraries(wsol-eval_formats PRIVATE wsol::shards wsol::metrics HighFive::HighFive nlohmann_json::nlohmann_json)
wsol_configure_target(wsol-eval_formats)
wsol_optimise_lightly(wsol-eval_formats)
target_sources(wsol-eval PRIVATE $<TARGET_OBJECTS:wsol-eval_formats>)
