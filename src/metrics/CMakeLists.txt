find_package(hwy 1.3 REQUIRED)

wsol_add_library(metrics
  SOURCES basins.cpp bootstrap.cpp boxes.cpp components.cpp largest_contour.cpp masks.cpp normalize.cpp rule.cpp
          tally.cpp vector_loops.cpp
  PUBLIC wsol::core
  PRIVATE hwy::hwy opencv_core opencv_imgproc)
# Highway compiles vector_loops.cpp once for each instruction set by including it by name.
set_source_files_properties(vector_loops.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR})
