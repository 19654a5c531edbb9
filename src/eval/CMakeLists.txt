wsol_add_library(eval
  SOURCES command.cpp compare.cpp evaluate.cpp format.cpp hdf5_maps.cpp map_folder.cpp map_saver.cpp npy.cpp options.cpp
          outcomes_file.cpp predictions.cpp result_file.cpp scoring_pass.cpp sources.cpp stored_maps.cpp summary.cpp
  PUBLIC wsol::data wsol::dist wsol::metrics
  PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json opencv_core opencv_imgcodecs)
# These spend their time inside HDF5 or on a few kilobytes, and take long to optimise.
set_source_files_properties(hdf5_maps.cpp outcomes_file.cpp result_file.cpp
                            PROPERTIES COMPILE_OPTIONS -Og SKIP_PRECOMPILE_HEADERS ON)
