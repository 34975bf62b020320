orrery_add_plugin(angle angle.c)
