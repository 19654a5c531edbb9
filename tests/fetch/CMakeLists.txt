wsol_add_test(fetch SOURCES download_test.cpp hub_test.cpp LINK wsol::shards)
