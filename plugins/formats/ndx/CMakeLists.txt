orrery_add_plugin(ndx SOURCES plugin.c)
