orrery_add_plugin(lammps SOURCES plugin.c sections.c atoms.c coefficients.c styles.c pairs.c special.c ../elements.c)
