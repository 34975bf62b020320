orrery_add_plugin(harmonic-torsion harmonic-torsion.c)
