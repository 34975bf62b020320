orrery_add_plugin(xtc SOURCES plugin.c pack.c unpack.c)
