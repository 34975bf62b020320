orrery_add_plugin(lammpstrj SOURCES plugin.c)
