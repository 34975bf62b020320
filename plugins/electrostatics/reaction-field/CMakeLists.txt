orrery_add_plugin(reaction-field SOURCES plugin.c)
