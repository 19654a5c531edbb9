wsol_add_library(eval
  SOURCES classification.cpp command.cpp compare.cpp evaluate.cpp image_truth.cpp options.cpp origin_notes.cpp
          overlay.cpp predictions.cpp result_file.cpp scoring_pass.cpp seen_images.cpp sources.cpp stored_maps.cpp
          threshold_origin.cpp
  PUBLIC wsol::maps
  PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json)
wsol_add_light_sources(eval hdf5_outcomes.cpp result_json.cpp)
