# The library that the program opens when it is one of several ranks.
find_package(MPI COMPONENTS C)
if(NOT MPI_FOUND)
  message(STATUS "MPI is missing, so runs are held to one process; tools/install-deps installs it")
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(mpi_module MODULE ${sources})
target_link_libraries(mpi_module PRIVATE Orrery::headers MPI::MPI_C)
set_target_properties(mpi_module PROPERTIES PREFIX "" OUTPUT_NAME mpi C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/network" INSTALL_RPATH "$ORIGIN/../..")
install(TARGETS mpi_module LIBRARY DESTINATION lib/orrery/network)
