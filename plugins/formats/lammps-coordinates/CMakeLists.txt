orrery_add_plugin(lammps-coordinates SOURCES plugin.c)
