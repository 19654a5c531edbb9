wsol_add_test(released SOURCES files_test.cpp flags_test.cpp LINK wsol::shards wsol::eval wsol::run_files wsol::sweep_files)
add_dependencies(released_test programs)
