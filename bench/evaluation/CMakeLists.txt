wsol_add_executable(evaluation_bench SOURCES main.cpp timing.cpp workloads.cpp LINK wsol::eval wsol_plain_metrics)
