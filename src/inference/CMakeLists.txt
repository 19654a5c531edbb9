wsol_add_library(inference TORCH
  SOURCES extraction.cpp gradient_maps.cpp rollout.cpp score_cam.cpp
  PUBLIC wsol::methods)
