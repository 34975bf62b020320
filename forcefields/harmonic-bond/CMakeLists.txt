orrery_add_plugin(harmonic-bond harmonic-bond.c)
