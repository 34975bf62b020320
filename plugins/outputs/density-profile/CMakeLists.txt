orrery_add_plugin(density-profile SOURCES plugin.c)
