orrery_add_plugin(rmsd SOURCES plugin.c)
