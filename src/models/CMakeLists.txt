wsol_add_library(safetensors SOURCES safetensors.cpp PUBLIC wsol::core PRIVATE nlohmann_json::nlohmann_json)

wsol_add_library(models TORCH
  SOURCES backbone.cpp batch_norm.cpp batch_norm_on_cpu.cpp classifier.cpp convolution.cpp inception_v3.cpp layers.cpp
          norm_groups.cpp pass.cpp probe.cpp resnet50.cpp scope.cpp tiny.cpp vgg16.cpp weights.cpp
  PUBLIC wsol::dist_torch wsol::safetensors)
