# A CUDA build of LibTorch has filled the places that the simulated GPU takes.
if(TARGET torch_cuda)
  return()
endif()

# Objects and not an archive, from which the linker would take nothing that is not asked for.
add_library(simulated_gpu OBJECT device/cuda.cpp device/exchange.cpp device/memory.cpp device/nccl.cpp
                                 device/operators.cpp device/timeline.cpp)
target_include_directories(simulated_gpu PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(simulated_gpu PUBLIC wsol::models)
wsol_configure_target(simulated_gpu)
wsol_use_torch(simulated_gpu)

# Links the objects of PROGRAM again, with the simulated GPU, as simulated/PROGRAM in the build folder.
function(wsol_simulate program)
  add_executable(simulated_${program} $<TARGET_OBJECTS:${program}>)
  target_link_libraries(simulated_${program} PRIVATE simulated_gpu $<TARGET_PROPERTY:${program},LINK_LIBRARIES>)
  set_target_properties(simulated_${program} PROPERTIES OUTPUT_NAME ${program} LINKER_LANGUAGE CXX
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/simulated)
endfunction()

wsol_simulate(wsol_dist)

wsol_add_test(simulated TORCH
  SOURCES failures_test.cpp planted_faults_test.cpp programs_test.cpp sharing_test.cpp steps_test.cpp
          ../end_to_end/workspace.cpp
  LINK simulated_gpu wsol::check nlohmann_json::nlohmann_json)
target_compile_definitions(simulated_test PRIVATE SIMULATED_PROGRAMS="${PROJECT_BINARY_DIR}/simulated")
add_dependencies(simulated_test programs simulated_wsol_dist)

wsol_add_test(simulated_ranks TORCH SOURCES ranks_test.cpp ../train/ranks_test.cpp LINK simulated_gpu wsol::check RANKS 3)
