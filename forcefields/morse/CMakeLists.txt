orrery_add_plugin(morse morse.c)
