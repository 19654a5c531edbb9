wsol_add_executable(wsol_dist
  SOURCES compare_command.cpp evaluate_command.cpp main.cpp sweep_command.cpp train_command.cpp
  LINK wsol::sweep)
add_dependencies(programs wsol_dist)
