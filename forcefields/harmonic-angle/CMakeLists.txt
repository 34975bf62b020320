orrery_add_plugin(harmonic-angle harmonic-angle.c)
