# What `cmake --install` and CPack deliver: the programs, the SLURM scripts, and the evaluator as a CMake package.
include(CMakePackageConfigHelpers)

# Shared libraries are not bundled. They are looked for in the prefix that the programs are put in, and where the
# build found them. The build's own copies get the same path, since CMake would otherwise pad theirs with empty entries,
# which mean the current folder.
set_target_properties(wsol_dist wsol_data PROPERTIES INSTALL_RPATH "$ORIGIN/../lib;${TORCH_INSTALL_PREFIX}/lib"
                      INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS wsol_dist wsol_data)

set(data_folder ${CMAKE_INSTALL_DATADIR}/wsol)
install(DIRECTORY slurm DESTINATION ${data_folder} USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs DESTINATION ${data_folder})
install(FILES LICENSE NOTICE DESTINATION ${data_folder})
# Only launch/setup.sh knows which packages a build was made with.
install(FILES ${PROJECT_BINARY_DIR}/environment.yml DESTINATION ${data_folder} OPTIONAL)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wsol)
install(TARGETS wsol-core wsol-records wsol-metrics wsol-dist wsol-lists wsol-images wsol-fetch wsol-shards wsol-maps
        wsol-eval EXPORT wsol)
install(DIRECTORY include/wsol/core include/wsol/metrics include/wsol/lists include/wsol/images include/wsol/fetch
        include/wsol/records include/wsol/shards include/wsol/maps include/wsol/eval
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wsol)
install(FILES include/wsol/dist/communicator.hpp include/wsol/dist/job.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wsol/dist)
install(EXPORT wsol NAMESPACE wsol:: FILE wsolTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(wsolConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/wsolConfig.cmake ${PROJECT_BINARY_DIR}/wsolConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
if(TARGET torch_cuda)
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR}-cuda)
else()
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR}-cpu)
endif()
include(CPack)
