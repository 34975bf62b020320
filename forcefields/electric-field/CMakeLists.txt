orrery_add_plugin(electric-field electric-field.c)
