wsol_add_executable(wsol_dist SOURCES compare_command.cpp evaluate_command.cpp main.cpp LINK wsol::eval)
add_dependencies(programs wsol_dist)
