orrery_add_plugin(tabulated-pair tabulated-pair.c)
