orrery_add_plugin(morse-bond morse-bond.c)
