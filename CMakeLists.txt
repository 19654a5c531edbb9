cmake_minimum_required(VERSION 3.25)
project(wsol VERSION 0.2.0 LANGUAGES C CXX DESCRIPTION "Distributed training and exact evaluation for WSOL")

option(WSOL_BUILD_TESTS "Build the tests and the benchmarks" OFF)
option(WSOL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_custom_target(programs COMMENT "The programs that users run")
foreach(module core records metrics dist lists images fetch shards models methods inference maps eval train predict sweep status report check method_file cli)
  add_subdirectory(src/${module})
endforeach()
add_subdirectory(dataset_tools)

include(cmake/Install.cmake)

if(WSOL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  file(GLOB benchmarks CONFIGURE_DEPENDS bench/*/CMakeLists.txt)
  foreach(benchmark ${benchmarks})
    cmake_path(GET benchmark PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endif()
