# The Python package compiles every file of this folder too, so it may use only fmt, records and the light parts of core.
wsol_add_library(metrics
  SOURCES basins.cpp bootstrap.cpp boxes.cpp compare.cpp components.cpp contours.cpp cut_scanner.cpp evaluator.cpp
          experiment.cpp format.cpp largest_contour.cpp map_sketch.cpp masks.cpp normalize.cpp resize.cpp result.cpp
          rule.cpp seeds.cpp summary.cpp tally.cpp vector_loops.cpp
  PUBLIC wsol::records)
