orrery_add_plugin(prmtop SOURCES plugin.c sections.c support.c atoms.c elements.c bonded.c nonbonded.c)
