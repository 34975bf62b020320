# The Lua module orrery.mbar. It finds Lua's functions in the program that loads it.
pkg_check_modules(LAPACKE IMPORTED_TARGET lapacke)
if(NOT LAPACKE_FOUND)
  message(WARNING "LAPACKE is missing, so MBAR is left out; tools/install-deps installs it")
  return()
endif()
add_library(mbar MODULE module.c samples.c solver.c)
target_include_directories(mbar SYSTEM PRIVATE ${LUA_INCLUDE_DIRS})
target_link_libraries(mbar PRIVATE PkgConfig::LAPACKE m)
set_target_properties(mbar PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lua/orrery"
                      INSTALL_RPATH "$ORIGIN/../../..")
install(TARGETS mbar LIBRARY DESTINATION lib/orrery/lua/orrery)
