add_test(NAME launch.setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup_test.sh ${CMAKE_COMMAND})
set_tests_properties(launch.setup PROPERTIES TIMEOUT 300)
