wsol_add_executable(wsol_dist
  SOURCES compare_command.cpp evaluate_command.cpp main.cpp train_command.cpp
  LINK wsol::train)
add_dependencies(programs wsol_dist)
