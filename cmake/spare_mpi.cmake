# Run by CPack. Only runs on several ranks load MPI, so dpkg-shlibdeps is told that its library needs no package.
set(module "${CPACK_TEMPORARY_DIRECTORY}/usr/lib/orrery/network/mpi.so")
if(NOT CPACK_GENERATOR STREQUAL DEB OR NOT EXISTS "${module}")
  return()
endif()
file(GET_RUNTIME_DEPENDENCIES MODULES "${module}" RESOLVED_DEPENDENCIES_VAR libraries PRE_INCLUDE_REGEXES "^libmpi"
     PRE_EXCLUDE_REGEXES ".")
foreach(library IN LISTS libraries)
  string(REGEX REPLACE ".*/(.*)\\.so\\.(.*)" "\\1 \\2 libc6\n" line "${library}")
  file(APPEND "${CPACK_TEMPORARY_DIRECTORY}/debian/shlibs.local" "${line}")
endforeach()
