wsol_add_library(eval
  SOURCES command.cpp compare.cpp evaluate.cpp file_set.cpp hdf5_maps.cpp hdf5_outcomes.cpp hdf5_storage.cpp map_folder.cpp
          map_saver.cpp npy.cpp options.cpp outputs.cpp overlay.cpp predictions.cpp result_file.cpp result_json.cpp
          saved_maps_record.cpp scoring_pass.cpp sources.cpp stored_maps.cpp threshold_origin.cpp
  PUBLIC wsol::data wsol::dist wsol::metrics
  PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json)
# These spend their time inside HDF5 or on a few kilobytes, and take long to optimise.
set_source_files_properties(hdf5_maps.cpp hdf5_outcomes.cpp hdf5_storage.cpp result_json.cpp saved_maps_record.cpp
                            PROPERTIES COMPILE_OPTIONS -Og SKIP_PRECOMPILE_HEADERS ON)
