wsol_add_library(predict
  SOURCES coco_ids.cpp coco_writer.cpp finding.cpp image_set.cpp predict.cpp threshold.cpp
  PUBLIC wsol::train
  PRIVATE nlohmann_json::nlohmann_json)
wsol_optimise_lightly(wsol-predict) # The libraries do the work.
