orrery_add_plugin(yukawa yukawa.c)
