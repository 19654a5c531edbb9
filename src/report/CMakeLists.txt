find_package(OpenSSL REQUIRED COMPONENTS Crypto)
# Not through pkg-config, which would want the development files of all that Cairo links.
find_path(CAIRO_INCLUDE_DIR cairo.h PATH_SUFFIXES cairo REQUIRED)
find_library(CAIRO_LIBRARY cairo REQUIRED)

wsol_add_library(report
  SOURCES canvas.cpp conditions.cpp curves.cpp curves_figure.cpp entries.cpp errors.cpp examples.cpp figure.cpp html.cpp
          maps_figure.cpp measures.cpp paper_table.cpp plot.cpp prediction_reader.cpp published.cpp report.cpp
          review.cpp run.cpp run_sections.cpp scored_images.cpp subjects.cpp sweep_sections.cpp table_formats.cpp
          table_latex.cpp table_layout.cpp
  PUBLIC wsol::eval
  PRIVATE wsol::run_files wsol::sweep_files nlohmann_json::nlohmann_json OpenSSL::Crypto ${CAIRO_LIBRARY})
target_include_directories(wsol-report SYSTEM PRIVATE ${CAIRO_INCLUDE_DIR})
wsol_embed(wsol-report report_files page.css page.js ${PROJECT_SOURCE_DIR}/metadata/published.ini)
wsol_optimise_lightly(wsol-report)
