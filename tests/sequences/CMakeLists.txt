add_library(fork_server MODULE fork_server.cpp)
set_target_properties(fork_server PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(fork_server PRIVATE ${CMAKE_DL_LIBS} rt)
wsol_configure_target(fork_server)

wsol_add_test(sequences
  SOURCES changing_lists_test.cpp data_steps.cpp edits.cpp forked_commands.cpp oracle.cpp photos.cpp
          scoring_steps.cpp sequences_test.cpp sources.cpp training_steps.cpp user.cpp
  LINK nlohmann_json::nlohmann_json)
add_dependencies(sequences_test fork_server programs)

add_custom_target(all_sequences USES_TERMINAL COMMENT "300 random sequences of what users do"
                  COMMAND ${CMAKE_COMMAND} -E env WSOL_SEQUENCES=300 $<TARGET_FILE:sequences_test>)
