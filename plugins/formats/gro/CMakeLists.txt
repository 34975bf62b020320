orrery_add_plugin(gro SOURCES plugin.c frame.c)
