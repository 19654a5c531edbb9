wsol_add_executable(wsol_dist
  SOURCES compare_command.cpp evaluate_command.cpp main.cpp report_command.cpp sweep_command.cpp train_command.cpp
  LINK wsol::report wsol::sweep)
add_dependencies(programs wsol_dist)
