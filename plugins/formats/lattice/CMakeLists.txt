orrery_add_plugin(lattice SOURCES plugin.c)
