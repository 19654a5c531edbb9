wsol_add_test(dist SOURCES communicator_test.cpp LINK wsol::dist RANKS 1 3)

wsol_add_executable(failing_job SOURCES failing_job.cpp LINK wsol::dist)
set_target_properties(failing_job PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
wsol_add_test(job SOURCES job_test.cpp)
set_source_files_properties(job_test.cpp PROPERTIES COMPILE_DEFINITIONS FAILING_JOB="$<TARGET_FILE:failing_job>")
add_dependencies(job_test failing_job)
