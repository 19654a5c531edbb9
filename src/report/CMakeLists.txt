find_package(OpenSSL REQUIRED COMPONENTS Crypto)

wsol_add_library(report
  SOURCES curves.cpp examples.cpp html.cpp overlay.cpp paper_table.cpp plot.cpp published.cpp report.cpp run.cpp
          run_sections.cpp sweep_sections.cpp table_formats.cpp
  PUBLIC wsol::eval
  PRIVATE wsol::run_files wsol::sweep_files OpenSSL::Crypto)
wsol_embed(wsol-report report_files page.css page.js ${PROJECT_SOURCE_DIR}/metadata/published.ini)
wsol_optimise_lightly(wsol-report)
