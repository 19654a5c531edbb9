# As light as metrics, because the Python package is built from these files too.
wsol_add_library(records
  SOURCES formats.cpp layout.cpp migrations.cpp output.cpp output_commit.cpp provenance.cpp provenance_json.cpp
          repeats_layout.cpp
  PUBLIC wsol::core
  PRIVATE nlohmann_json::nlohmann_json)
wsol_optimise_lightly(wsol-records)
