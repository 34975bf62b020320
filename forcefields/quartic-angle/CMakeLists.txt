orrery_add_plugin(quartic-angle quartic-angle.c)
