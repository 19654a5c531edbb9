wsol_add_test(sweep SOURCES space_test.cpp standings_test.cpp LINK wsol::sweep)
