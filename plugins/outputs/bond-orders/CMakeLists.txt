orrery_add_plugin(bond-orders SOURCES plugin.c)
