orrery_add_plugin(lennard-jones lennard-jones.c)
