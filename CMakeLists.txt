cmake_minimum_required(VERSION 3.20)
project(Orrery VERSION 0.1.0 LANGUAGES C)

option(ORRERY_CUDA "Build the CUDA device. It needs no CUDA toolkit until it runs" ON)
option(ORRERY_MPI "Build the link to MPI, if that is found" ON)
option(ORRERY_TESTS "Build the tests, if cmocka is found" ON)
set(ORRERY_WITHOUT "" CACHE STRING "Plugins to leave out, by their folders' names")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)
add_compile_definitions(_GNU_SOURCE)

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)

# The build tree has the layout of an install, and the program finds the rest relative to itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/orrery")
# Libraries from outside the system's folders, such as a conda environment's, are still found after installing.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# So are those in the install's own lib/, which lets the archive be unpacked into such an environment.
set(CMAKE_INSTALL_RPATH "$ORIGIN/..")

add_library(orrery_headers INTERFACE)
add_library(Orrery::headers ALIAS orrery_headers)
target_include_directories(orrery_headers INTERFACE "${PROJECT_SOURCE_DIR}/core/include")
include(cmake/OrreryPlugin.cmake)

add_subdirectory(core)
add_subdirectory(modules/mbar)
if(ORRERY_MPI)
  add_subdirectory(modules/mpi)
endif()

# Every folder with a CMakeLists.txt in these places is a plugin, so adding one touches nothing else.
file(GLOB plugin_files CONFIGURE_DEPENDS forcefields/*/CMakeLists.txt integrators/*/CMakeLists.txt
     plugins/*/*/CMakeLists.txt)
foreach(file IN LISTS plugin_files)
  get_filename_component(folder "${file}" DIRECTORY)
  get_filename_component(name "${folder}" NAME)
  if(name IN_LIST ORRERY_WITHOUT)
    continue()
  endif()
  add_subdirectory("${folder}")
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL MODULE_LIBRARY)
      install(TARGETS ${target} LIBRARY DESTINATION lib/orrery)
    endif()
  endforeach()
endforeach()
include(cmake/Kit.cmake)
include(cmake/Packages.cmake)

if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
