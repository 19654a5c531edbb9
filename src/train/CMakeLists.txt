# A run's files, which reports read without LibTorch.
wsol_add_library(run_files SOURCES checkpoint.cpp event_log.cpp history.cpp run_progress.cpp verdicts.cpp
  PUBLIC wsol::dist wsol::records wsol::safetensors
  PRIVATE wsol::images nlohmann_json::nlohmann_json)

wsol_add_library(train TORCH
  SOURCES batch_plan.cpp choices.cpp config.cpp config_flags.cpp folder_probe.cpp frozen_trunk.cpp initial_weights.cpp
          inputs.cpp learner.cpp localizer.cpp method_identity.cpp open_run.cpp open_run_progress.cpp optimiser.cpp
          refinement.cpp run.cpp run_folder.cpp run_monitor.cpp schedule.cpp shared_trunk.cpp sharing.cpp
          stored_models.cpp trainer.cpp training.cpp training_data.cpp worker.cpp
  PUBLIC wsol::shards wsol::eval wsol::inference wsol::run_files)
wsol_embed(wsol-train preset_files ${PROJECT_SOURCE_DIR}/metadata/presets.ini)
