wsol_add_library(inference TORCH
  SOURCES affinity_extractor.cpp extraction.cpp gradient_maps.cpp rollout.cpp score_cam.cpp
  PUBLIC wsol::methods)
