wsol_add_library(status SOURCES repeats_status.cpp run_status.cpp status.cpp sweep_status.cpp
  PUBLIC wsol::core
  PRIVATE wsol::eval wsol::run_files wsol::sweep_files)
wsol_optimise_lightly(wsol-status)
