orrery_add_plugin(prmtop SOURCES plugin.c sections.c support.c atoms.c bonded.c corrections.c extra_points.c nonbonded.c
                  ../elements.c)
