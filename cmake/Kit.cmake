# Kit.cmake: what an outside plugin builds against. The build tree gets it too, so either can be CMAKE_PREFIX_PATH.
include(CMakePackageConfigHelpers)

set(package "${PROJECT_BINARY_DIR}/lib/cmake/Orrery")
configure_file(cmake/OrreryConfig.cmake.in "${package}/OrreryConfig.cmake" @ONLY)
foreach(file OrreryPlugin.cmake OrreryVectorReport.cmake vector_probe.c)
  configure_file(cmake/${file} "${package}/${file}" COPYONLY)
endforeach()
write_basic_package_version_file("${package}/OrreryConfigVersion.cmake" COMPATIBILITY SameMajorVersion)
configure_file(cmake/orrery.pc.in "${PROJECT_BINARY_DIR}/lib/pkgconfig/orrery.pc" @ONLY)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/cmake" "${PROJECT_BINARY_DIR}/lib/pkgconfig" DESTINATION lib)

# Installs a folder of the checkout as DESTINATION, and links it to the same place in the build tree.
function(orrery_share folder destination)
  get_filename_component(parent "${PROJECT_BINARY_DIR}/${destination}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/${destination}" SYMBOLIC)
  install(DIRECTORY ${folder}/ DESTINATION ${destination} PATTERN *.out EXCLUDE)
endfunction()

orrery_share(core/include/orrery include/orrery)
orrery_share(templates share/orrery/templates)
orrery_share(examples share/orrery/examples)
install(DIRECTORY docs DESTINATION share/doc/orrery)
install(FILES LICENSE environment.yml DESTINATION share/doc/orrery)
install(FILES README.md DESTINATION share/doc/orrery OPTIONAL)
