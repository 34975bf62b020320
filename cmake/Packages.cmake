# Packages.cmake: `cpack` in the build tree makes a .tar.gz, and a .deb where Debian's tools are.
set(CPACK_PACKAGE_NAME orrery)
set(CPACK_PACKAGE_CONTACT "The Orrery authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Molecular dynamics on the CPU and on CUDA, built from plugins")
set(CPACK_PACKAGE_DESCRIPTION "The program, its plugins, and the kit for writing more. A GPU also needs NVIDIA's driver,
NVRTC and cuFFT, which are loaded at run time.")
set(CPACK_PACKAGE_FILE_NAME "orrery-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_GENERATOR TGZ)
find_file(CPACK_ORRERY_LUA_HEADER lua.h HINTS ${LUA_INCLUDE_DIRS} REQUIRED)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/bundle_lua.cmake" "${CMAKE_CURRENT_LIST_DIR}/spare_mpi.cmake")

find_program(ORRERY_SHLIBDEPS dpkg-shlibdeps)
if(ORRERY_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The shared libraries are found from the binaries. The rest is what it takes to build a plugin.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "cmake (>= 3.20), gcc, libc6-dev, make")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot") # for the plots of a report
if(TARGET mpi_module)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
endif()
include(CPack)
