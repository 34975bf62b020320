orrery_add_plugin(fene fene.c)
