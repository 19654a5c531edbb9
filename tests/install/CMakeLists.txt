add_test(NAME install.archive COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR}
         ${MPIEXEC_EXECUTABLE} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
         "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}")
set_tests_properties(install.archive PROPERTIES ENVIRONMENT "${wsol_test_environment}" TIMEOUT 600)

# Never built here: it gives the linter the file's compiler flags.
add_library(consumer_source OBJECT EXCLUDE_FROM_ALL consumer/score_maps.cpp)
target_link_libraries(consumer_source PRIVATE wsol::eval)
set_target_properties(consumer_source PROPERTIES UNITY_BUILD OFF) # Each file has a main.
