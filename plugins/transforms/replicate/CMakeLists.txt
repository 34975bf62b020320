orrery_add_plugin(replicate SOURCES plugin.c molecules.c)
