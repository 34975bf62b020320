orrery_add_plugin(variables variables.c)
