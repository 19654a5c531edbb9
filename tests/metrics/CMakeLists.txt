# Optimised, because the plain method visits every pixel at every cut. The benchmark uses it too.
add_library(wsol_plain_metrics STATIC plain_boxes.cpp sample_maps.cpp)
target_include_directories(wsol_plain_metrics PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(wsol_plain_metrics PUBLIC wsol::metrics PRIVATE opencv_core opencv_imgproc)
wsol_configure_target(wsol_plain_metrics)

add_library(wsol_hdf5_arrays STATIC hdf5_arrays.cpp)
target_link_libraries(wsol_hdf5_arrays PRIVATE HighFive::HighFive)
target_compile_options(wsol_hdf5_arrays PRIVATE -O0)
wsol_configure_target(wsol_hdf5_arrays)

wsol_add_test(metrics SOURCES boxes_test.cpp contours_test.cpp evaluator_test.cpp masks_test.cpp reference_test.cpp
              resize_test.cpp seeds_test.cpp
              LINK wsol_plain_metrics wsol_hdf5_arrays opencv_core opencv_imgproc)
