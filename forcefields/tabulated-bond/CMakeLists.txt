orrery_add_plugin(tabulated-bond tabulated-bond.c)
