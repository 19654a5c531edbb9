find_package(hwy REQUIRED)

wsol_add_test(images SOURCES image_test.cpp LINK wsol::shards hwy::hwy)
