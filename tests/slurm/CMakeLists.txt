# Not part of ctest, since it needs root and SLURM.
add_custom_target(slurm_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} USES_TERMINAL)
add_dependencies(slurm_test programs)
