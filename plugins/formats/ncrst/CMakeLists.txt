pkg_check_modules(NETCDF netcdf)
if(NOT NETCDF_FOUND)
  message(WARNING "libnetcdf is missing, so NetCDF restarts cannot be read; tools/install-deps installs it")
  return()
endif()

# The plugin opens the library itself, by the name that goes with these headers.
list(GET NETCDF_LINK_LIBRARIES 0 library)
file(REAL_PATH "${library}" library)
string(REGEX MATCH "libnetcdf\\.so(\\.[0-9]+)?" soname "${library}")
orrery_add_plugin(ncrst SOURCES plugin.c LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(ncrst SYSTEM PRIVATE ${NETCDF_INCLUDE_DIRS})
target_compile_definitions(ncrst PRIVATE NETCDF_LIBRARY="${soname}")
