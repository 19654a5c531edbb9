# A project of its own, which uses the installed evaluator.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

find_package(wsol 0.1 REQUIRED)
add_executable(score_maps score_maps.cpp)
target_link_libraries(score_maps PRIVATE wsol::eval)
