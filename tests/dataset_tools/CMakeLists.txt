wsol_add_test(wsol_data SOURCES archives_test.cpp commands_test.cpp fetch_test.cpp own_dataset_test.cpp
              LINK wsol::shards)
add_dependencies(wsol_data_test wsol_data)
