orrery_add_plugin(distance distance.c)
