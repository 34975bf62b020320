orrery_add_plugin(trajectory SOURCES plugin.c)
