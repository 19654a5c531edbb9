wsol_add_library(method_file TORCH
  SOURCES interpreter.cpp method_file.cpp python_method.cpp
  PUBLIC wsol::train
  PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
wsol_embed(wsol-method_file python_files python/bridge.py python/describe.py python/loading.py python/network.py
           python/start.py python/whole_batch.py ${PROJECT_SOURCE_DIR}/python/wsol_dist/_method.py)
