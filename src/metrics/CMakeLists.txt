find_package(hwy 1.3 REQUIRED)

wsol_add_library(metrics
  SOURCES basins.cpp bootstrap.cpp boxes.cpp components.cpp largest_contour.cpp masks.cpp normalize.cpp rule.cpp
          tally.cpp vector_loops.cpp
  PUBLIC wsol::core
  PRIVATE hwy::hwy opencv_core opencv_imgproc)
wsol_use_highway(vector_loops.cpp)
