# How the project's libraries, programs and tests are declared.

option(WSOL_UNITY_BUILD "Compile each library that uses LibTorch as one file" ON)

function(wsol_configure_target target)
  # Fused multiply-adds would make thresholds and scores depend on the processor.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                         -ffp-contract=off $<$<BOOL:${WSOL_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# LibTorch's headers take most of the build's time, so all code that uses them shares one precompiled copy. That code
# only dispatches to LibTorch's kernels, and optimising it further would gain nothing.
add_library(wsol_torch_headers OBJECT ${PROJECT_SOURCE_DIR}/cmake/torch_headers.cpp)
target_link_libraries(wsol_torch_headers PRIVATE torch Threads::Threads)
target_compile_options(wsol_torch_headers PRIVATE -Og)
target_precompile_headers(wsol_torch_headers PRIVATE <ATen/ATen.h> <torch/csrc/autograd/custom_function.h>
                          <fmt/format.h> <fmt/ranges.h>)
target_link_libraries(wsol_torch_headers PRIVATE fmt::fmt)
wsol_configure_target(wsol_torch_headers)

function(wsol_use_torch target)
  target_link_libraries(${target} PUBLIC torch)
  target_compile_options(${target} PRIVATE -Og)
  target_precompile_headers(${target} REUSE_FROM wsol_torch_headers)
  # Even so each file costs seconds of template instantiation, which files compiled as one pay once.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WSOL_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# wsol_add_library(NAME [TORCH] SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...]) makes wsol::NAME.
function(wsol_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg TORCH "" "SOURCES;PUBLIC;PRIVATE")
  add_library(wsol-${name} STATIC ${arg_SOURCES})
  add_library(wsol::${name} ALIAS wsol-${name})
  set_target_properties(wsol-${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(wsol-${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(wsol-${name} PUBLIC cxx_std_20)
  target_link_libraries(wsol-${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  wsol_configure_target(wsol-${name})
  if(arg_TORCH)
    wsol_use_torch(wsol-${name})
  endif()
endfunction()

# wsol_add_executable(NAME [TORCH] SOURCES ... LINK libraries...)
function(wsol_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg TORCH "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  target_compile_options(${name} PRIVATE -fPIC) # As the precompiled header was built.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  wsol_configure_target(${name})
  if(arg_TORCH)
    wsol_use_torch(${name})
  endif()
endfunction()

# wsol_embed(TARGET FUNCTION FILE...) builds text files into TARGET, which declares for itself
#   namespace wsol { const std::map<std::string, std::string_view>& FUNCTION(); }    // file name -> content
function(wsol_embed target function)
  set(entries "")
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    file(READ ${file} content)
    string(APPEND entries "{\"${name}\", R\"wsol_embed(${content})wsol_embed\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${function}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()
