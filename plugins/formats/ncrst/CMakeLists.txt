include(../netcdf.cmake)
add_netcdf_plugin(ncrst plugin.c)
