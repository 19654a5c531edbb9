wsol_add_library(predict
  SOURCES coco_ids.cpp coco_writer.cpp finder.cpp finding.cpp image_files.cpp image_set.cpp options.cpp predict.cpp
          regions.cpp threshold.cpp unfinished_work.cpp
  PUBLIC wsol::train
  PRIVATE nlohmann_json::nlohmann_json)
