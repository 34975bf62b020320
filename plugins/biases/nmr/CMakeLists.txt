orrery_add_plugin(nmr nmr.c)
