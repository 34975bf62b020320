orrery_add_plugin(periodic-torsion periodic-torsion.c)
