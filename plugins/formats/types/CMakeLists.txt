orrery_add_plugin(types SOURCES plugin.c)
