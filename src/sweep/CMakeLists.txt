# A sweep's summary, which reports read without LibTorch.
wsol_add_library(sweep_files SOURCES summary.cpp PUBLIC wsol::core PRIVATE nlohmann_json::nlohmann_json)
