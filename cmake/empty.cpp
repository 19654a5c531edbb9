// CMake needs a source file to attach a set of precompiled headers to.
