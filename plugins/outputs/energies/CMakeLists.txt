orrery_add_plugin(energies SOURCES plugin.c)
