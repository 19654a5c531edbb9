wsol_add_library(methods TORCH
  SOURCES acol.cpp adl.cpp affinity.cpp bas.cpp cam.cpp cutmix.cpp fsl.cpp has.cpp losses.cpp method.cpp
          model_config.cpp patch_classifier.cpp probe.cpp registry.cpp sat.cpp spg.cpp trilite.cpp tscam.cpp
  PUBLIC wsol::models)
