find_package(CURL 7.85 REQUIRED)
find_package(hwy REQUIRED)
find_package(JPEG REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PNG REQUIRED)

wsol_add_library(data
  SOURCES archive.cpp benchmark.cpp codecs.cpp download.cpp draw.cpp file_digests.cpp file_source.cpp hdf5_file.cpp
          hub.cpp image_header.cpp imagenet_lists.cpp jpeg.cpp list_file.cpp lists.cpp loader.cpp maintenance.cpp
          open_split.cpp options.cpp pack.cpp pixel_kernels.cpp png.cpp raw_file.cpp read_lists.cpp resize.cpp sampling.cpp
          shapes.cpp shard_format.cpp shard_reader.cpp shard_writer.cpp split.cpp split_location.cpp stage.cpp
          string_table.cpp
  PUBLIC wsol::dist
  PRIVATE opencv_core opencv_imgproc opencv_imgcodecs HighFive::HighFive hwy::hwy JPEG::JPEG LibArchive::LibArchive
          CURL::libcurl OpenSSL::Crypto PNG::PNG)
wsol_use_highway(pixel_kernels.cpp)

file(GLOB descriptors CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/metadata/datasets/*.ini)
wsol_embed(wsol-data dataset_descriptors ${descriptors})
