include(${PROJECT_SOURCE_DIR}/cmake/Fuzz.cmake)

add_library(wsol_fuzz_driver STATIC driver.cpp)
target_include_directories(wsol_fuzz_driver PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/.. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(wsol_fuzz_driver PUBLIC wsol::core)
wsol_configure_target(wsol_fuzz_driver)

set(readers npy.cpp pickle.cpp pickled_maps.cpp)
list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/src/maps/)
wsol_add_fuzz_test(npy SOURCES npy_fuzz.cpp ${readers})
wsol_add_fuzz_test(pickle SOURCES pickle_fuzz.cpp ${readers})
target_compile_definitions(pickle_fuzz PRIVATE WSOL_SAMPLES="${PROJECT_SOURCE_DIR}/tests/eval/several/tiny_maps")
