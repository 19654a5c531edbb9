wsol_add_library(methods TORCH
  SOURCES acol.cpp adl.cpp cam.cpp cutmix.cpp fsl.cpp has.cpp losses.cpp model_config.cpp registry.cpp spg.cpp
  PUBLIC wsol::models)
