orrery_add_plugin(harmonic harmonic.c)
