wsol_add_test(report SOURCES browser_test.cpp figure_test.cpp fixture.cpp page_test.cpp seeds_test.cpp table_test.cpp
  LINK wsol::report wsol::run_files wsol::sweep_files)
