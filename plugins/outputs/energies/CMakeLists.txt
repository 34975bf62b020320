pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
orrery_add_plugin(energies SOURCES plugin.c LIBRARIES PkgConfig::XXHASH)
