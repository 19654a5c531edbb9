# The commands are linked in, because starting the program would take longer than a step on such small data.
set(cli ${PROJECT_SOURCE_DIR}/src/cli)
wsol_add_test(sequences
  SOURCES forked_commands.cpp sequences_test.cpp sources.cpp ${cli}/evaluate_command.cpp ${cli}/sweep_command.cpp
          ${cli}/train_command.cpp
  LINK wsol::sweep)
target_include_directories(sequences_test PRIVATE ${cli})

add_custom_target(all_sequences USES_TERMINAL COMMENT "300 random sequences of what users do"
                  COMMAND ${CMAKE_COMMAND} -E env WSOL_SEQUENCES=300 $<TARGET_FILE:sequences_test>)
