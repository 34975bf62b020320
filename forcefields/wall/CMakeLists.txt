orrery_add_plugin(wall wall.c)
