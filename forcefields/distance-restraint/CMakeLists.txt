orrery_add_plugin(distance-restraint distance-restraint.c)
