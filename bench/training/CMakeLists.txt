wsol_add_executable(training_bench TORCH SOURCES operator_counts.cpp training_bench.cpp LINK wsol::method_file)
