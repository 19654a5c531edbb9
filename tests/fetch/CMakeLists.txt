wsol_add_test(fetch SOURCES download_test.cpp LINK wsol::shards)
