find_package(hwy REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

wsol_add_library(images
  SOURCES codecs.cpp deep_samples.cpp draw.cpp image_header.cpp jpeg.cpp masks.cpp palettes.cpp pixel_kernels.cpp
          png.cpp resize.cpp upright.cpp
  PUBLIC wsol::lists wsol::metrics
  PRIVATE opencv_core opencv_imgproc opencv_imgcodecs hwy::hwy JPEG::JPEG PNG::PNG)
wsol_use_highway(pixel_kernels.cpp)
