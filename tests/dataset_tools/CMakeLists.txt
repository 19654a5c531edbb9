add_library(kill_at_rename MODULE kill_at_rename.cpp)
wsol_configure_target(kill_at_rename)
set_target_properties(kill_at_rename PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

wsol_add_test(wsol_data SOURCES annotations_test.cpp archives_test.cpp commands_test.cpp fetch_test.cpp
              given_splits_test.cpp hold_out_test.cpp own_dataset_test.cpp tables_test.cpp
              LINK wsol::shards)
add_dependencies(wsol_data_test wsol_data kill_at_rename)
