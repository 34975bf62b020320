orrery_add_plugin(mie mie.c)
