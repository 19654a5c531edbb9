# Only this part needs LibTorch, whose targets are slower to compile and optimised less.
wsol_add_library(predict_network TORCH SOURCES network.cpp PUBLIC wsol::train)

wsol_add_library(predict
  SOURCES coco_writer.cpp finding.cpp image_set.cpp outputs.cpp predict.cpp threshold.cpp
  PUBLIC wsol::predict_network
  PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(wsol-predict PRIVATE ${PROJECT_SOURCE_DIR}/src) # For eval/npy.hpp.
wsol_optimise_lightly(wsol-predict) # The libraries do the work.
