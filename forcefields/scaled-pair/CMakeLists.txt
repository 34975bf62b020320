orrery_add_plugin(scaled-pair scaled-pair.c)
