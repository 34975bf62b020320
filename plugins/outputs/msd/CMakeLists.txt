orrery_add_plugin(msd SOURCES plugin.c)
