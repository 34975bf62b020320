orrery_add_plugin(direct SOURCES plugin.c)
