orrery_add_plugin(flat-bottom flat-bottom.c)
