orrery_add_plugin(charges SOURCES plugin.c)
