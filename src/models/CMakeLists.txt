wsol_add_library(safetensors SOURCES safetensors.cpp PUBLIC wsol::core PRIVATE nlohmann_json::nlohmann_json)

wsol_add_library(models TORCH
  SOURCES attention.cpp backbone.cpp batch_norm.cpp batch_norm_on_cpu.cpp classifier.cpp convolution.cpp
          inception_v3.cpp inspection.cpp layers.cpp norm_groups.cpp pass.cpp pretrained.cpp probe.cpp published.cpp
          published_settings.cpp resnet.cpp scope.cpp tiny.cpp transformer.cpp vgg16.cpp vit.cpp weights.cpp
  PUBLIC wsol::dist_torch wsol::safetensors
  PRIVATE wsol::fetch nlohmann_json::nlohmann_json)
