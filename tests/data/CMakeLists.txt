include(${PROJECT_SOURCE_DIR}/cmake/Fuzz.cmake)
find_package(hwy REQUIRED)

# HDF5 is only linked, because its definitions would rule out the precompiled header.
wsol_add_test(data SOURCES download_test.cpp image_test.cpp lists_test.cpp loader_test.cpp shards_test.cpp
              LINK wsol::data hwy::hwy $<LINK_ONLY:HDF5::HDF5>)
target_include_directories(data_test SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
wsol_add_test(data_ranks SOURCES ranks_test.cpp LINK wsol::data RANKS 2 5)

set(readers list_file.cpp lists.cpp read_lists.cpp string_table.cpp)
list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/src/data/)
wsol_add_fuzz_test(lists SOURCES lists_fuzz.cpp ${readers})
