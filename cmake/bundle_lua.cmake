# Run by CPack. Each distribution has its own name for Lua's library, so the archive carries the one it was linked with.
if(NOT CPACK_GENERATOR STREQUAL TGZ)
  return()
endif()
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${CPACK_TEMPORARY_DIRECTORY}/bin/orrery" RESOLVED_DEPENDENCIES_VAR library
     PRE_INCLUDE_REGEXES "^liblua" PRE_EXCLUDE_REGEXES ".")
file(INSTALL ${library} DESTINATION "${CPACK_TEMPORARY_DIRECTORY}/lib" FOLLOW_SYMLINK_CHAIN)

# Its header ends with its licence.
file(READ "${CPACK_ORRERY_LUA_HEADER}" header)
string(REGEX MATCH "Copyright \\(C\\) [^\n]*\n\\*\n.*SOFTWARE\\." licence "${header}")
file(WRITE "${CPACK_TEMPORARY_DIRECTORY}/share/doc/orrery/LICENSE.lua.txt" "* ${licence}\n")
