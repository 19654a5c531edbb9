# As light as metrics, because the Python package is built from these files too.
wsol_add_library(lists
  SOURCES benchmark.cpp draws.cpp folders.cpp listed_split.cpp lists.cpp mask_rule.cpp read_lists.cpp
          string_table.cpp
  PUBLIC wsol::core)

file(GLOB descriptors CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/metadata/datasets/*.ini)
wsol_embed(wsol-lists dataset_descriptors ${descriptors})
