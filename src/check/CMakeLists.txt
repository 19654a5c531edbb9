wsol_add_library(check TORCH
  SOURCES check.cpp findings.cpp networks.cpp ranks.cpp samples.cpp speed.cpp tape.cpp
  PUBLIC wsol::train)
