include_guard(GLOBAL)

# wsol_add_fuzz_test(NAME SOURCES ... [LINK libraries...]) makes the program NAME_fuzz and the test fuzz.NAME.
# Only SOURCES are built with sanitizers, so they list the reader's own files beside the main function, which calls
# wsol::fuzz::run (tests/fuzz/driver.hpp). What they define takes the place of the same code in the libraries.
function(wsol_add_fuzz_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  set(program ${name}_fuzz)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  wsol_add_executable(${program} SOURCES ${arg_SOURCES} LINK ${arg_LINK} wsol_fuzz_driver)
  target_compile_options(${program} PRIVATE ${sanitizers} -Og -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  target_link_options(${program} PRIVATE ${sanitizers} LINKER:--allow-multiple-definition)
  set_target_properties(${program} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME fuzz.${name} COMMAND ${program})
  # The inputs are small, so a large allocation means that a reader trusted a header.
  set_tests_properties(fuzz.${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=max_allocation_size_mb=64 TIMEOUT 300)
endfunction()
