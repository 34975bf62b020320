pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
orrery_add_plugin(top SOURCES plugin.c containers.c source.c includes.c macros.c words.c directives.c functions.c
                  atom_types.c bonded_types.c leap_order.c molecules.c interactions.c connections.c site_parameters.c
                  site_terms.c tables.c system.c LIBRARIES PkgConfig::XXHASH)
