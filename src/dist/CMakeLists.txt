wsol_add_library(dist
  SOURCES all_to_all.cpp communicator.cpp deadline.cpp failure_watch.cpp gpu_assignment.cpp group.cpp job.cpp memory_share.cpp
          roll_call.cpp share.cpp stop_signal.cpp work_queue.cpp
  PUBLIC wsol::core
  PRIVATE MPI::MPI_CXX)

# Apart, so that programs which only score maps or pack data need no LibTorch.
wsol_add_library(dist_torch TORCH
  SOURCES device.cpp gradient_reducer.cpp mpi_backend.cpp nccl.cpp precision.cpp rendezvous.cpp tensor_group.cpp
  PUBLIC wsol::dist)
if(TARGET torch_cuda)
  target_sources(wsol-dist_torch PRIVATE cuda.cpp)
  set_source_files_properties(cuda.cpp PROPERTIES COMPILE_DEFINITIONS USE_C10D_NCCL SKIP_PRECOMPILE_HEADERS ON
                              COMPILE_OPTIONS "${WSOL_CUDA_OPTIONS}")
else()
  target_sources(wsol-dist_torch PRIVATE cuda_absent.cpp)
  # An object of its own, which the linker passes over when a test brings the same functions.
  set_source_files_properties(cuda_absent.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
