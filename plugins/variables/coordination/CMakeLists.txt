orrery_add_plugin(coordination coordination.c)
