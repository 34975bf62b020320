orrery_add_plugin(quartic-bond quartic-bond.c)
