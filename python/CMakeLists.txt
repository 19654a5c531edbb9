# The Python package's extension module. pip runs this file, with the headers that ../pyproject.toml asks for.
cmake_minimum_required(VERSION 3.25)
project(wsol_python LANGUAGES CXX)

option(WSOL_PORTABLE "For a wheel that other machines install: depend on nothing but glibc" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)

find_package(Threads REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

function(find_headers variable package folder)
  execute_process(COMMAND ${Python_EXECUTABLE} -c
                  "import importlib.metadata as m; print(m.distribution('${package}').locate_file('${folder}'))"
                  OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
find_headers(fmt_headers cmeel-fmt cmeel.prefix/include)
find_headers(json_headers nlohmann-json nlohmann_json/include)

add_library(common INTERFACE)
target_include_directories(common INTERFACE ${root}/include ${root}/src)
target_include_directories(common SYSTEM INTERFACE ${fmt_headers} ${json_headers})
# Fused multiply-adds would make thresholds and scores depend on the processor.
target_compile_options(common INTERFACE -ffp-contract=off)
target_compile_definitions(common INTERFACE FMT_HEADER_ONLY)
target_link_libraries(common INTERFACE Threads::Threads)

# Each part is compiled as one file, since parsing headers would otherwise take most of the time.
function(add_part name optimisation)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE common)
  target_compile_options(${name} PRIVATE ${optimisation})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

file(GLOB metrics ${root}/src/metrics/*.cpp)
add_part(metrics -O3 ${metrics} native/checksum.cpp)

file(GLOB descriptors ${root}/metadata/datasets/*.ini)
set(function dataset_descriptors)
foreach(descriptor ${descriptors})
  cmake_path(GET descriptor FILENAME name)
  file(READ ${descriptor} content)
  string(APPEND entries "{\"${name}\", R\"wsol_embed(${content})wsol_embed\"},\n")
endforeach()
configure_file(${root}/cmake/embedded.cpp.in descriptors.cpp @ONLY)

file(GLOB lists ${root}/src/lists/*.cpp)
set(core delimited error files json_limits limits parallel random settings text)
list(TRANSFORM core REPLACE ".+" "${root}/src/core/\\0.cpp")
add_part(lists -O1 ${core} ${lists} ${CMAKE_CURRENT_BINARY_DIR}/descriptors.cpp)

file(GLOB records ${root}/src/records/*.cpp)
add_part(results -O1 ${records} ${root}/src/eval/result_file.cpp ${root}/src/eval/result_json.cpp)

nanobind_add_module(_native NB_STATIC NB_SUPPRESS_WARNINGS
  native/evaluator.cpp native/lists.cpp native/module.cpp native/reference.cpp native/results.cpp)
set_target_properties(_native PROPERTIES UNITY_BUILD ON)
target_compile_definitions(_native PRIVATE WSOL_VERSION="${SKBUILD_PROJECT_VERSION}")
target_link_libraries(_native PRIVATE common metrics lists results)
install(TARGETS _native LIBRARY DESTINATION wsol_dist)
if(WSOL_PORTABLE)
  target_link_options(_native PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
  # Conda's compilers record the path of their own libraries.
  install(CODE "file(RPATH_REMOVE FILE \"\${CMAKE_INSTALL_PREFIX}/wsol_dist/$<TARGET_FILE_NAME:_native>\")")
endif()
