orrery_add_plugin(rst7 SOURCES plugin.c)
