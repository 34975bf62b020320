orrery_add_plugin(lennard-jones-c4 lennard-jones-c4.c)
