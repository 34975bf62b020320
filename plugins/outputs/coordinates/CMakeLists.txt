orrery_add_plugin(coordinates SOURCES plugin.c)
