// Empty: CMake needs a source file to attach the precompiled LibTorch headers to.
