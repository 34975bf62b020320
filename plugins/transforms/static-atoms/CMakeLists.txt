orrery_add_plugin(static-atoms SOURCES plugin.c)
