wsol_add_executable(data_bench SOURCES data_bench.cpp LINK wsol::shards)
