# The other two walkthroughs are followed by python/tests/test_manual.py and tests/slurm/walkthrough_test.sh.
add_test(NAME walkthroughs.own_data COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/own_data_test.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(walkthroughs.own_data PROPERTIES TIMEOUT 600 ENVIRONMENT "${wsol_test_environment}")
add_test(NAME walkthroughs.own_method COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/own_method_test.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(walkthroughs.own_method PROPERTIES TIMEOUT 600 ENVIRONMENT "${wsol_test_environment}" SKIP_RETURN_CODE 77)
