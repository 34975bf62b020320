orrery_add_plugin(buckingham buckingham.c)
