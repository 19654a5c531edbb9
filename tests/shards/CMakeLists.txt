# HDF5 is only linked, because its definitions would rule out the precompiled header.
wsol_add_test(shards SOURCES loader_test.cpp mask_values_test.cpp shards_test.cpp sources_test.cpp
              LINK wsol::shards $<LINK_ONLY:HDF5::HDF5>)
target_include_directories(shards_test SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
wsol_add_test(shards_ranks SOURCES ranks_test.cpp LINK wsol::shards RANKS 2 5)
