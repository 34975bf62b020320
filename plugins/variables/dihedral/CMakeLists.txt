orrery_add_plugin(dihedral dihedral.c)
