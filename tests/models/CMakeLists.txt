wsol_add_test(safetensors SOURCES safetensors_test.cpp LINK wsol::safetensors)
wsol_add_test(models TORCH SOURCES layers_test.cpp weights_test.cpp LINK wsol::methods)
