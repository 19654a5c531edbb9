find_package(CURL 7.85 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

wsol_add_library(fetch
  SOURCES archive.cpp download.cpp file_digests.cpp hub.cpp hub_cache.cpp hub_download.cpp published_archive.cpp
          request.cpp web_page.cpp
  PUBLIC wsol::core
  PRIVATE LibArchive::LibArchive CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json)
