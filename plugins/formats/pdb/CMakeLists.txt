orrery_add_plugin(pdb SOURCES plugin.c)
