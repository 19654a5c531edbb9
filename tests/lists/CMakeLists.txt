include(${PROJECT_SOURCE_DIR}/cmake/Fuzz.cmake)

wsol_add_test(lists SOURCES lists_test.cpp LINK wsol::shards)

set(readers core/delimited.cpp lists/lists.cpp lists/read_lists.cpp lists/string_table.cpp)
list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/src/)
wsol_add_fuzz_test(lists SOURCES lists_fuzz.cpp ${readers})
