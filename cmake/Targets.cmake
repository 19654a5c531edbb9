# How the project's libraries, programs and tests are declared.

# Each target is compiled as one file. Its sources instantiate the same templates, so that halves the build's time.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON) # So that checkouts can share the compiler's cache.

function(wsol_configure_target target)
  # Fused multiply-adds would make thresholds and scores depend on the processor.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                         -ffp-contract=off $<$<BOOL:${WSOL_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Parsing headers takes most of the build's time, so every target shares a precompiled set: these, perhaps with
# LibTorch's or GoogleTest's. A set serves one level of optimisation.
set(wsol_common_headers <algorithm> <chrono> <filesystem> <fstream> <functional> <map> <memory> <mutex> <optional> <set>
    <span> <sstream> <thread> <vector> <fmt/format.h> <fmt/ranges.h> <fmt/std.h>)

# wsol_add_header_set(NAME [HEADERS more...] [LINK libraries...] [OPTIONS flags...])
function(wsol_add_header_set name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LINK;OPTIONS")
  add_library(${name} OBJECT ${PROJECT_SOURCE_DIR}/cmake/empty.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt Threads::Threads ${arg_LINK})
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  target_precompile_headers(${name} PRIVATE ${wsol_common_headers} ${arg_HEADERS})
  wsol_configure_target(${name})
endfunction()

function(wsol_use_header_set target name)
  set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM ${name})
  add_dependencies(${target} ${name})
endfunction()

wsol_add_header_set(wsol_headers)
# Code that uses LibTorch only dispatches to its kernels, and optimising it further would gain nothing.
wsol_add_header_set(wsol_torch_headers HEADERS <ATen/ATen.h> <torch/csrc/autograd/custom_function.h> LINK torch OPTIONS -Og)

# For code that takes long to optimise and gains nothing by it.
wsol_add_header_set(wsol_light_headers OPTIONS -Og)
function(wsol_optimise_lightly target)
  target_compile_options(${target} PRIVATE -Og)
  wsol_use_header_set(${target} wsol_light_headers)
endfunction()

# Highway compiles a file once for each instruction set by including it by name. The file takes no precompiled header:
# at -O0, fmt's leaves __OPTIMIZE__ defined, and GCC's intrinsics then do not compile.
function(wsol_use_highway file)
  set_source_files_properties(${file} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}
                              SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

function(wsol_use_torch target)
  target_link_libraries(${target} PUBLIC torch)
  target_compile_options(${target} PRIVATE -Og)
  wsol_use_header_set(${target} wsol_torch_headers)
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
  else()
    wsol_use_header_set(wsol-${name} wsol_headers)
  endif()
endfunction()

# Adds to wsol::NAME sources that spend their time inside HDF5 or on a few kilobytes, and take long to optimise.
function(wsol_add_light_sources name)
  add_library(wsol-${name}_light OBJECT ${ARGN})
  get_target_property(libraries wsol-${name} LINK_LIBRARIES)
  target_link_libraries(wsol-${name}_light PRIVATE ${libraries})
  wsol_configure_target(wsol-${name}_light)
  wsol_optimise_lightly(wsol-${name}_light)
  target_sources(wsol-${name} PRIVATE $<TARGET_OBJECTS:wsol-${name}_light>)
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
  else()
    wsol_use_header_set(${name} wsol_headers)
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
