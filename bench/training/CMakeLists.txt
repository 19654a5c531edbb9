wsol_add_executable(training_bench TORCH SOURCES training_bench.cpp LINK wsol::train)
