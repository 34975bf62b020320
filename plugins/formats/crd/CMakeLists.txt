orrery_add_plugin(crd SOURCES plugin.c)
