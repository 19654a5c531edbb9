wsol_add_test(end_to_end
  SOURCES converter_test.cpp folder_lock_test.cpp going_on_test.cpp later_methods_test.cpp repeats_test.cpp
          resume_test.cpp sharing_test.cpp
          provenance_test.cpp seeds_test.cpp stale_inputs_test.cpp sweep_test.cpp training_test.cpp watching_test.cpp workspace.cpp
  LINK wsol::shards wsol::eval wsol::run_files wsol::sweep_files)
add_dependencies(end_to_end_test programs)

add_custom_target(all_kills USES_TERMINAL COMMENT "SIGKILL at 20 moments, each followed by a resume"
                  COMMAND ${CMAKE_COMMAND} -E env WSOL_KILLS=20 $<TARGET_FILE:end_to_end_test> --gtest_filter=*Kill*)
