orrery_add_plugin(hydrogen-mass SOURCES plugin.c)
