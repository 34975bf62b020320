orrery_add_plugin(urey-bradley urey-bradley.c)
