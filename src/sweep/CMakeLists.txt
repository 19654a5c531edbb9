# A sweep's summary, which reports read without LibTorch.
wsol_add_library(sweep_files SOURCES summary.cpp sweep_progress.cpp
  PUBLIC wsol::records PRIVATE nlohmann_json::nlohmann_json)

wsol_add_library(sweep
  SOURCES bundles.cpp plan.cpp rank_group.cpp repeats.cpp space.cpp standings.cpp sweep.cpp trial_record.cpp winners.cpp
  PUBLIC wsol::sweep_files wsol::train)
wsol_embed(wsol-sweep space_files ${PROJECT_SOURCE_DIR}/metadata/paper.space ${PROJECT_SOURCE_DIR}/metadata/protocol.space)
