wsol_add_executable(wsol_dist
  SOURCES check_command.cpp compare_command.cpp evaluate_command.cpp figure_command.cpp main.cpp
          predict_command.cpp report_command.cpp status_command.cpp sweep_command.cpp train_command.cpp
  LINK wsol::check wsol::method_file wsol::predict wsol::report wsol::status wsol::sweep nlohmann_json::nlohmann_json)
add_dependencies(programs wsol_dist)
