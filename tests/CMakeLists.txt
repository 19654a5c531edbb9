find_package(GTest REQUIRED)
include(GoogleTest)

wsol_add_header_set(wsol_test_headers HEADERS <gmock/gmock.h> <gtest/gtest.h> LINK GTest::gmock OPTIONS -O0)

add_library(wsol_test_support STATIC support/support.cpp)
target_include_directories(wsol_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(wsol_test_support PUBLIC wsol::dist GTest::gmock)
set_property(SOURCE support/support.cpp PROPERTY COMPILE_DEFINITIONS WSOL_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
             WSOL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WSOL_MPIRUN="${MPIEXEC_EXECUTABLE}")
target_compile_options(wsol_test_support PRIVATE -O0)
wsol_use_header_set(wsol_test_support wsol_test_headers)
wsol_configure_target(wsol_test_support)

add_library(wsol_ranks_main STATIC support/ranks_main.cpp)
target_link_libraries(wsol_ranks_main PUBLIC wsol_test_support)
wsol_configure_target(wsol_ranks_main)

# Real ranks on this machine alone, however many cores it has.
set(wsol_test_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,sm PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none)

# wsol_add_test(NAME [TORCH] SOURCES ... LINK libraries... [RANKS counts...])
# Without RANKS each test case is a test of its own. With RANKS the whole program runs under mpirun once for each
# count, and test::world() is the group of its ranks.
function(wsol_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg TORCH "" "SOURCES;LINK;RANKS")
  set(program ${name}_test)
  if(arg_TORCH)
    wsol_add_executable(${program} TORCH SOURCES ${arg_SOURCES} LINK ${arg_LINK} wsol_test_support)
  else()
    wsol_add_executable(${program} SOURCES ${arg_SOURCES} LINK ${arg_LINK} wsol_test_support)
    target_compile_options(${program} PRIVATE -O0)
    wsol_use_header_set(${program} wsol_test_headers)
  endif()
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  if(arg_RANKS)
    target_link_libraries(${program} PRIVATE wsol_ranks_main)
    foreach(ranks ${arg_RANKS})
      add_test(NAME ${name}.ranks_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} -np ${ranks} $<TARGET_FILE:${program}>)
      set_tests_properties(${name}.ranks_${ranks} PROPERTIES ENVIRONMENT "${wsol_test_environment}" TIMEOUT 600)
    endforeach()
  else()
    target_link_libraries(${program} PRIVATE GTest::gtest_main)
    gtest_discover_tests(${program} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120
                         NO_PRETTY_VALUES PROPERTIES TIMEOUT 900)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
