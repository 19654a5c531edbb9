# The Python package compiles every file of this folder too, so it may use only fmt, records and the light parts of core.
wsol_add_library(metrics
  SOURCES basins.cpp bootstrap.cpp boxes.cpp class_mask.cpp compare.cpp components.cpp contours.cpp cut_scanner.cpp
          errors.cpp evaluator.cpp experiment.cpp extra_scores.cpp extras.cpp format.cpp image_record.cpp
          largest_contour.cpp map_sketch.cpp masks.cpp normalize.cpp own_size.cpp resize.cpp result.cpp rule.cpp
          seeds.cpp segmentation.cpp summary.cpp tally.cpp vector_loops.cpp
  PUBLIC wsol::records)
