# The targets `torch` and `torch_cuda`, from the PyTorch that WSOL_TORCH_PYTHON imports. Its own CMake package wants a
# whole CUDA toolkit, while this project compiles no kernel and needs only headers.
function(wsol_describe_torch fact variable)
  execute_process(COMMAND ${WSOL_TORCH_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/describe_torch.py ${fact}
                  OUTPUT_VARIABLE value OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${value}" PARENT_SCOPE)
endfunction()
wsol_describe_torch(folder TORCH_INSTALL_PREFIX)
wsol_describe_torch(version Torch_VERSION)
wsol_describe_torch(cuda CUDAToolkit_VERSION)
if(Torch_VERSION VERSION_LESS 2.10)
  message(FATAL_ERROR "${WSOL_TORCH_PYTHON} has PyTorch ${Torch_VERSION}, and 2.10 or later is needed")
endif()

# PyTorch ships copies of other libraries' headers, fmt's among them, which must not hide ours. So only these are linked.
set(torch_headers ${PROJECT_BINARY_DIR}/torch_include)
file(MAKE_DIRECTORY ${torch_headers})
foreach(folder ATen c10 caffe2 torch)
  file(CREATE_LINK ${TORCH_INSTALL_PREFIX}/include/${folder} ${torch_headers}/${folder} SYMBOLIC)
endforeach()

set(torch_libraries ${TORCH_INSTALL_PREFIX}/lib)
add_library(torch INTERFACE IMPORTED GLOBAL)
target_include_directories(torch INTERFACE ${torch_headers} ${torch_headers}/torch/csrc/api/include)
target_compile_definitions(torch INTERFACE USE_DISTRIBUTED)
target_link_libraries(torch INTERFACE ${torch_libraries}/libtorch_cpu.so ${torch_libraries}/libc10.so)
target_link_options(torch INTERFACE LINKER:--allow-shlib-undefined)

if(CUDAToolkit_VERSION)
  wsol_describe_torch(cuda_includes cuda_includes)
  set(WSOL_CUDA_INCLUDES "" CACHE STRING "Further folders of CUDA's headers, for those that PyTorch comes without")
  list(APPEND cuda_includes ${WSOL_CUDA_INCLUDES})
  foreach(header cuda_runtime.h crt/host_config.h nccl.h)
    find_path(found_${header} ${header} PATHS ${cuda_includes} NO_DEFAULT_PATH NO_CACHE)
    if(NOT found_${header})
      message(FATAL_ERROR "This PyTorch has CUDA, but ${header} is in none of: ${cuda_includes}. "
                          "Set CUDA_HOME and NCCL_ROOT to the versions that it was built with")
    endif()
  endforeach()
  # After all other folders, since these may hold a whole system's headers.
  list(TRANSFORM cuda_includes PREPEND -idirafter OUTPUT_VARIABLE WSOL_CUDA_OPTIONS)
  add_library(torch_cuda INTERFACE IMPORTED GLOBAL)
  target_link_libraries(torch INTERFACE ${torch_libraries}/libtorch_cuda.so ${torch_libraries}/libc10_cuda.so)
endif()
