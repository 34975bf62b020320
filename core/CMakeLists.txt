add_subdirectory(engine)
# Nothing refers by name to the objects that hold the engine's kernels, so a plain archive would drop them.
set(whole_engine -Wl,--whole-archive orrery_engine -Wl,--no-whole-archive)

pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)

# Documents, units, selections and checkpoints, which the engine uses too.
file(GLOB sources CONFIGURE_DEPENDS config/*.c select/*.c store/*.c)
add_library(orrery_config STATIC ${sources})
target_include_directories(orrery_config PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(orrery_config PUBLIC Orrery::headers m PRIVATE PkgConfig::YAML PkgConfig::XXHASH)

# All of the program but main, so that tests can link it.
file(GLOB sources CONFIGURE_DEPENDS network/*.c run/*.c lua/*.c cli/*.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(orrery_core STATIC ${sources})
target_compile_definitions(orrery_core PUBLIC ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(orrery_core PUBLIC ${whole_engine} orrery_config
                      PRIVATE PkgConfig::XXHASH PkgConfig::LUA ${CMAKE_DL_LIBS})

add_executable(orrery cli/main.c)
target_link_libraries(orrery PRIVATE orrery_core)
set_target_properties(orrery PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS orrery RUNTIME DESTINATION bin)

foreach(folder presets scripts)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/${folder}/*")
  foreach(file IN LISTS files)
    configure_file("${PROJECT_SOURCE_DIR}/${file}" "${PROJECT_BINARY_DIR}/share/orrery/${file}" COPYONLY)
  endforeach()
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/${folder}" DESTINATION share/orrery)
endforeach()
