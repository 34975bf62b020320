orrery_add_plugin(torsion-restraint torsion-restraint.c)
