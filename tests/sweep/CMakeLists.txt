wsol_add_test(sweep SOURCES bundles_test.cpp space_test.cpp standings_test.cpp LINK wsol::sweep)
